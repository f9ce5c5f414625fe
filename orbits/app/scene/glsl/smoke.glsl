// A column of smoke along Z. Every puff is a ball round the origin, whose paint's glow is its turn to rise.
#include "parts/facets.glsl"

void main() {
#ifdef VERTEX
    float age = fract(clock / 12.0 + paint.a), sway = 40.0 * paint.a + 5.0 * age;
    vec3 middle = vec3(0.5 * age * sin(sway) + 1.6 * age * age, 0.5 * age * cos(sway), 0.7 + 9.0 * age);
    vec3 point = (p3d_ModelMatrix * vec4(middle + p3d_Vertex.xyz * (0.07 + 0.75 * age), 1.0)).xyz;
    light_vertex(point, normalize(placed_normal() + SUN));
    colour.a = 0.42 * smoothstep(0.0, 0.06, age) * squared(1.0 - age);
#else
    pixel = vec4(shown(colour.rgb * (0.6 * direct + ambient), haze_here()), 1.0) * colour.a;
    gl_FragDepth = depth_at(length(place.xyz));
#endif
}
