#pragma once
int banner_width();
