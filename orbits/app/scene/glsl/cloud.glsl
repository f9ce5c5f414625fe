// Clouds: light soaks through them, so their shaded sides stay bright.
#include "parts/facets.glsl"

void main() {
#ifdef VERTEX
    light_vertex(placed_vertex(), normalize(placed_normal() + 0.85 * SUN));
    float elevation = dot(normalize(place.xyz - host.xyz), SUN);
    vec3 tint = mix(sunset, vec3(1.0), smoothstep(0.0, 0.65, elevation)) * smoothstep(-0.5, -0.05, elevation);
    ambient = 0.5 * ambient + 0.45 * tint * mix(air.rgb, vec3(1.0), 0.7);
    direct *= 0.75 * tint;
#else
    pixel = vec4(shown(colour.rgb * colour.rgb * (direct + ambient), haze_here()), 1.0);
    gl_FragDepth = depth_at(length(place.xyz));
#endif
}
