#pragma once
constexpr int from_lib = 1;
