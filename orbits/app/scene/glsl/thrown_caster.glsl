// Arrows and balls, as the star sees them.
#ifdef VERTEX
uniform mat4 p3d_ViewProjectionMatrix;
in vec4 p3d_Vertex;
#include "parts/instance.glsl"

void main() {
    gl_Position = p3d_ViewProjectionMatrix * vec4(instance_vertex(), 1.0);
}
#else
void main() {}
#endif
