// The glow between the stars.
#include "parts/view.glsl"

BETWEEN vec3 colour;

#ifdef VERTEX
in vec4 tint;

void main() {
    colour = tint.rgb * (1.0 - daylight);
    gl_Position = daylight < 1.0 ? project_direction(p3d_Vertex.xyz, FARTHEST) : vec4(2.0, 2.0, 2.0, 1.0);
}
#else
void main() {
    pixel = vec4(colour + dither(), 0.0);
}
#endif
