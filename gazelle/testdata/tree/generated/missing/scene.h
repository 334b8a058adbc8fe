#pragma once
int triangle_count();
void draw();
