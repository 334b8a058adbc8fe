#pragma once
constexpr int kDeepest = 2;
