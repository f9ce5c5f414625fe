// Chips thrown up by hits. Each triangle is one chip, and each hit has four rows.
#include "parts/facets.glsl"
const int CHIPS = 36, MOST_AT_ONCE = 12;
uniform vec4 bursts[4 * MOST_AT_ONCE];

void main() {
#ifdef VERTEX
    int chip = gl_VertexID / 3, row = 4 * (chip / CHIPS);
    vec3 origin = bursts[row].xyz, up = bursts[row + 1].xyz;
    float age = min(bursts[row].w, 0.999), scale = bursts[row + 1].w;
    vec4 tint = bursts[row + 2];
    float reach = scale * bursts[row + 3].x, fall = scale * bursts[row + 3].y, size = scale * bursts[row + 3].z;

    vec3 luck = hash(vec3(float(chip % CHIPS) * 7.0, 11.0, 3.0));
    vec3 flight = on_cone(up, 0.15 + 1.05 * luck.x, luck.y) * (0.3 + 0.7 * luck.z) * reach;
    vec3 point = origin + flight * (1.0 - pow(1.0 - age, 3.0)) - up * fall * age * age;
    vec3 tumble = normalize(sin(luck * 40.0 + age * vec3(9.0, 7.0, 11.0)) + 1e-3);
    size = clamp(2.0 * pixel_angle * length(point), size * (0.5 + luck.x), 5.0 * size) * fading(0.55, 1.0, age);
    light_vertex(point + on_cone(tumble, PI / 2.0, float(gl_VertexID % 3) / 3.0) * size, normalize(up + 0.6 * tumble));
    colour = vec4(tint.rgb * (0.8 + 0.4 * luck.z), tint.a);
#else
    paint_facet(1.0);
#endif
}
