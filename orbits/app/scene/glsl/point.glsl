// A point of light of a fixed size on the screen.
#include "parts/view.glsl"

BETWEEN vec2 corner;
BETWEEN vec3 colour;

#ifdef VERTEX
in vec2 spot;  // its radius in pixels, and its distance: 0 for infinite
in vec4 tint;  // its colour, and how well it shows by day

uniform float starfield;

void main() {
    corner = quad_corner(gl_VertexID);
    float wanted = spot.x * viewport.y / 800.0, radius = max(wanted, 1.9);
    colour = tint.rgb * mix(1.0, tint.a, daylight) * min(wanted / radius + 0.15, 1.0);
    colour *= spot.y > 0.0 ? 1.0 : starfield;
    gl_Position = project_direction(p3d_Vertex.xyz, spot.y > 0.0 ? depth_at(spot.y) : FARTHEST);
    gl_Position.xy += corner * radius * 2.0 / viewport * gl_Position.w;
    if (dot(colour, colour) < 1e-5) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}
#else
void main() {
    float core = max(1.0 - length(corner), 0.0);
    pixel = vec4(colour * core * core * (0.5 + 1.6 * core * core) + colour.g * pow(core, 8.0), 0.0);
}
#endif
