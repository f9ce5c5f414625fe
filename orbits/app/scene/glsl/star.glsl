// A star: a boiling faceted disc in a corona.
#include "parts/view.glsl"
#include "parts/sphere.glsl"
const float CORONA = 9.0;

#ifdef VERTEX
void main() {
    cover_sphere(CORONA);
}
#else
void main() {
    vec3 direction = normalize(ray), tint = colours[0].rgb;
    tint *= mix(vec3(1.0), vec3(1.0, 0.78, 0.5), dusk);
    vec3 deep = tint * tint * tint * tint;
    float away = max(1.0 + altitude, 1.0), reach = to_surface(direction);
    // Radii from the centre to the ray; continued smoothly for rays that point away.
    float cosine = dot(direction, toward_centre()), sine = length(cross(direction, toward_centre()));
    float miss = away * (cosine > 0.0 ? sine : 2.0 - sine), above = max(miss - 1.0, 0.0);

    vec3 outward = body_from_scene * normalize(direction - toward_centre() * cosine + 1e-9);
    float streamers = 1.0 + 0.2 * patches(4.0 * outward + 0.6 * sin(clock * PI / 45.0), seed) * (1.0 - daylight);
    float halo = fading(0.0, CORONA - 1.0, above) * 0.4 / (1.0 + 1.5 * above);
    float corona = (0.75 - 0.3 * daylight) * exp(-4.2 * above * streamers);
    pixel = vec4(mix(deep, tint, 0.25 + 0.5 * daylight * (1.0 - dusk)) * halo, 0.0);
    pixel.rgb += mix(deep, tint, 0.55 + 0.45 * daylight) * corona;

    float disc = fading(-1.0, 1.0, (miss - 1.0) / (away * pixel_angle));
    if (disc > 0.0) {
        vec3 up = normalize(direction * (reach > 0.0 ? reach : away * cosine) - toward_centre() * away);
        vec3 facet = facet_at(body_from_scene * up * 9.0), grain = hash(facet * 24.0);
        float boil = 0.5 + 0.22 * sin(clock * PI / 4.0 + 30.0 * grain.x) + 0.3 * patches(0.5 * facet, seed);
        float heat = boil * 0.55 + 0.55 * sqrt(max(1.0 - miss * miss, 0.0)) + daylight + 0.55 * smoothstep(3.0, 14.0, away);
        vec3 face = mix(mix(deep, tint, min(heat * 1.3, 1.0)), vec3(1.0, 0.99, 0.92), smoothstep(0.6, 1.3, heat));
        pixel = altitude <= 0.0 ? vec4(tint, 1.0) : mix(pixel, vec4(face, 1.0), disc);
    }
    pixel.rgb += dither() * step(0.002, halo);
    gl_FragDepth = depth_at(max((reach > 0.0 ? reach : away * max(cosine, 0.3)) * globe.w, near));
}
#endif
