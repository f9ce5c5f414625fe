// Ground that has been in a collision.
#include "parts/facets.glsl"
#include "parts/pattern.glsl"
#include "parts/scars.glsl"
uniform vec4 globe;

void main() {
#ifdef VERTEX
    light_vertex(placed_vertex(), placed_normal());
#else
    vec4 shade = scarred(colour, normalize(body_from_scene * (place.xyz - globe.xyz)), globe.w);
    pixel = vec4(surface_colour(place.xyz, normal, shade, Lighting(direct, ambient), haze_here()), 1.0);
    gl_FragDepth = depth_at(length(place.xyz));
#endif
}
