#pragma once

__device__ int next();
