// Windows: all but clear from the cabin, and from outside a sheen that strengthens at a slant.
#include "parts/facets.glsl"

void main() {
#ifdef VERTEX
    light_vertex(placed_vertex(), placed_normal());
#else
    vec3 ray = normalize(place.xyz);
    float slant = squared(1.0 - abs(dot(ray, normal))), outside = smoothstep(2.0, 7.0, length(place.xyz));
    float opacity = 0.025 + outside * (0.2 + 0.35 * slant);
    float glint = outside * smoothstep(0.93, 1.0, dot(reflect(ray, normal), SUN));
    pixel = vec4(colour.rgb * sqrt(ambient + 0.7 * direct) * opacity + 0.45 * glint * direct, opacity);
    gl_FragDepth = depth_at(length(place.xyz));
#endif
}
