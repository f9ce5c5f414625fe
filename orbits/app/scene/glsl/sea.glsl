// Water, which turns to lava as it glows. The paint holds the depth and a random number for the facet.
#include "parts/facets.glsl"
uniform vec4 sea;

BETWEEN vec3 mirrored;  // the sky

void main() {
#ifdef VERTEX
    float phase = paint.g * 40.0, pace = clock * PI / 3.0;
    vec3 ripple = vec3(sin(pace + phase), sin(1.3 * pace + 2.0 * phase), cos(0.8 * pace + 3.0 * phase));
    light_vertex(placed_vertex(), normalize(placed_normal() + 0.03 * ripple));
    colour.b = ripple.x;
    mirrored = air_along(reflect(normalize(place.xyz), normal), 1e30, 13.0, 3).rgb;
#else
    float depth = 2.0 * colour.r - 1.0, molten = smoothstep(0.4, 1.0, sea.a);
    vec3 ray = normalize(place.xyz);
    float lap = depth + 0.035 * sin(clock * PI / 2.5 + 9.0 * depth);
    float foam = max(fading(0.07, 0.09, lap), 0.4 * fading(0.012, 0.024, abs(lap - 0.2)));
    vec3 shallow = mix(sea.rgb, vec3(0.4, 0.95, 0.85), 0.45);
    vec3 water = mix(mix(shallow, sea.rgb, smoothstep(0.0, 0.85, depth)) * (1.0 + 0.03 * colour.b), vec3(1.0), foam);
    float heat = clamp(1.3 * depth + 0.22 * colour.b, 0.0, 1.0);
    vec3 lava = mix(sea.rgb * vec3(0.9, 0.7, 0.6), mix(sea.rgb, vec3(1.0, 0.9, 0.35), 0.7), heat);

    float grazing = pow(1.0 - min(abs(dot(ray, normal)), 1.0), 3.0) * (1.0 - molten);
    float glint = smoothstep(0.97, 1.0, dot(reflect(ray, normal), SUN)) * (1.0 - molten);
    vec4 surface = vec4(mix(water, lava, molten), sea.a);
    vec3 lit = surface_colour(place.xyz, normal, surface, Lighting(direct * (1.0 - molten), ambient), haze_here());
    lit = mix(lit, mirrored, 0.75 * grazing);
    float opacity = clamp(0.5 + 0.5 * depth + foam + grazing + molten, 0.0, 1.0);
    pixel = vec4(lit * opacity + 0.6 * glint * glint * sqrt(direct), opacity);
    gl_FragDepth = depth_at(length(place.xyz));
#endif
}
