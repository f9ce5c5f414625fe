// What is in one's own hands. It is drawn in front of everything, so that no wall cuts through it.
#include "parts/facets.glsl"

void main() {
#ifdef VERTEX
    light_vertex(placed_vertex(), placed_normal());
#else
    paint_facet(1.0);
    gl_FragDepth = 0.05 * depth_at(length(place.xyz));
#endif
}
