// Ground, props, ships and people.
#include "parts/facets.glsl"

void main() {
#ifdef VERTEX
    light_vertex(placed_vertex(), placed_normal());
#else
    paint_facet(1.0);
#endif
}
