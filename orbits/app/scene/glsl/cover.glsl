// Grass and pebbles, which sink out of sight toward the edge of their reach.
#include "parts/facets.glsl"
uniform float cover_reach;

void main() {
#ifdef VERTEX
    vec3 point = placed_vertex();
    point -= normalize(point - host.xyz) * 0.55 * smoothstep(0.55 * cover_reach, cover_reach, length(point));
    light_vertex(point, placed_normal());
#else
    paint_facet(1.0);
#endif
}
