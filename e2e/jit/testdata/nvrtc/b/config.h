#pragma once
constexpr char b = 'b';
