#pragma once
constexpr float kTolerance = 1e-3f;
