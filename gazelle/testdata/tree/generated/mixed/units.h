#pragma once
#ifdef __cplusplus
extern "C"
#endif
float inches_per_metre(void);
