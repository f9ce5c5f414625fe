// A ring of hot dust that runs out from an impact, in the node's XY plane.
#include "parts/view.glsl"
uniform float shock;  // from 0 to 1, through its life

BETWEEN vec3 place;
BETWEEN vec2 polar;

void main() {
#ifdef VERTEX
    polar = vec2(2.0 * PI * p3d_Vertex.x, p3d_Vertex.y);
    float radius = (1.0 - pow(1.0 - shock, 2.5)) * (0.55 + 0.45 * polar.y);
    place = (p3d_ModelMatrix * vec4(cos(polar.x) * radius, sin(polar.x) * radius, 0.0, 1.0)).xyz;
    gl_Position = project(place);
#else
    float streaks = 0.75 + 0.15 * sin(23.0 * polar.x) * sin(10.0 * polar.x + 1.0) + 0.1 * sin(61.0 * polar.x);
    float density = pow(polar.y, 3.0) * fading(0.9, 1.0, polar.y) * streaks * squared(1.0 - shock);
    pixel = vec4(mix(vec3(1.4, 1.15, 0.7), vec3(1.2, 0.45, 0.18), sqrt(shock)), 0.4) * density;
    gl_FragDepth = depth_at(length(place));
#endif
}
