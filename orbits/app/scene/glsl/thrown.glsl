// Arrows and balls.
#include "parts/facets.glsl"

#ifdef VERTEX
#include "parts/instance.glsl"

void main() {
    light_vertex(instance_vertex(), instance_axes() * facing);
}
#else
void main() {
    paint_facet(1.0);
}
#endif
