#pragma once
void probe(float *out);
