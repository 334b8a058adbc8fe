#pragma once
constexpr char a = 'a';
