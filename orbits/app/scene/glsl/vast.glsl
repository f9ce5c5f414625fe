// Ground whose triangles are too large to show that you are moving.
#include "parts/facets.glsl"
#include "parts/pattern.glsl"

void main() {
#ifdef VERTEX
    light_vertex(placed_vertex(), placed_normal());
#else
    paint_facet(1.0 + 0.14 * grain_underfoot(place.xyz).x);
#endif
}
