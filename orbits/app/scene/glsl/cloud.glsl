// Clouds: light soaks through them, so their shaded sides stay bright.
#include "parts/facets.glsl"

void main() {
#ifdef VERTEX
    light_vertex(placed_vertex(), normalize(placed_normal() + 1.15 * SUN));
    ambient *= 1.5;
    direct *= 0.85;
#else
    pixel = vec4(shown(colour.rgb * colour.rgb * (direct + ambient), haze_here()), 1.0);
    gl_FragDepth = depth_at(length(place.xyz));
#endif
}
