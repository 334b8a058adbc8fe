#pragma once
template <typename T>
void reduce(T *values);
