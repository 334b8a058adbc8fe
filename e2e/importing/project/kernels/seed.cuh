#pragma once

__device__ float Seed(float x);
