#include <GL/gl.h>

#include "scene.h"

void draw() { glDrawArrays(GL_TRIANGLES, 0, 3 * triangle_count()); }
