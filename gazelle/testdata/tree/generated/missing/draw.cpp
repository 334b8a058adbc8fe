#include <d3d11.h>

#include "scene.h"

extern ID3D11DeviceContext *context;

void draw() { context->Draw(3 * triangle_count(), 0); }
