// Chips thrown up by a hit, about the surface's normal, Z. Each triangle is one chip.
#include "parts/facets.glsl"
uniform float age;   // from 0 to 1
uniform vec4 tint;
uniform vec3 spray;  // how far the chips fly, how far they fall, and their size

void main() {
#ifdef VERTEX
    vec3 luck = hash(vec3(float(gl_VertexID / 3) * 7.0, 11.0, 3.0));
    vec3 flight = on_cone(vec3(0.0, 0.0, 1.0), 0.15 + 1.05 * luck.x, luck.y) * (0.3 + 0.7 * luck.z) * spray.x;
    vec3 middle = flight * (1.0 - pow(1.0 - min(age, 0.999), 3.0)) - vec3(0.0, 0.0, spray.y * age * age);
    vec3 tumble = normalize(sin(luck * 40.0 + age * vec3(9.0, 7.0, 11.0)) + 1e-3);
    vec3 point = (p3d_ModelMatrix * vec4(middle, 1.0)).xyz;
    float size = max(spray.z * (0.5 + luck.x), 2.0 * pixel_angle * length(point)) * fading(0.55, 1.0, age);
    light_vertex(point + on_cone(tumble, PI / 2.0, float(gl_VertexID % 3) / 3.0) * size, normalize(p3d_ModelMatrix[2].xyz + 0.6 * tumble));
    colour = vec4(tint.rgb * (0.8 + 0.4 * luck.z), tint.a);
#else
    paint_facet(1.0);
#endif
}
