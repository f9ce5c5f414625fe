// A smooth body: facets are painted on, large ones for afar and small ones for underfoot.
#include "parts/view.glsl"
#include "parts/sphere.glsl"

#ifdef VERTEX
void main() {
    cover_sphere(1.0);
}
#else
#include "parts/light.glsl"
#include "parts/surface.glsl"
#include "parts/scars.glsl"
uniform vec4 poles;

void main() {
    vec3 direction = normalize(ray);
    float reach = to_surface(direction);
    if (reach <= 0.0) discard;
    vec3 point = direction * reach * globe.w;
    vec3 up = normalize(direction * reach - toward_centre() * (1.0 + altitude));

    float count = clamp(globe.w / SMALL_FACET, 6.0, 13.0);
    vec3 facet = facet_at(body_from_scene * up * count), grain = hash(facet * 24.0) - 0.5;
    grain += smoothstep(50.0, 90.0, globe.w) * grain_underfoot(point);

    vec3 middle = normalize(facet);
    float relief = 3.0 * patches(3.0 * middle, seed) + 1.5 * patches(7.0 * middle, seed);
    float level = clamp(3.5 + relief + 0.9 * grain.x, 0.0, 6.999);
    vec3 colour = mix(colours[int(level)].rgb, colours[int(level) + 1].rgb, fract(level)) * (1.0 + 0.07 * grain.y);
    colour = mix(colour, poles.rgb, poles.a * step(0.92, abs(middle.z) + 0.03 * grain.z));
    vec3 normal = normalize(up + 0.16 * grain * body_from_scene);
    vec4 shade = scarred(vec4(colour, 0.0), body_from_scene * up, globe.w);
    pixel = vec4(surface_colour(point, up, shade, lighting_at(point, normal), haze_before(point)), 1.0);
    gl_FragDepth = depth_at(reach * globe.w);
}
#endif
