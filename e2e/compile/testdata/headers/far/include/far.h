#pragma once
constexpr int kFar = 1;
