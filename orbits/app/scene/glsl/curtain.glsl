// The force field across the hatch: bright at its edges, with bands that drift upward.
#include "parts/view.glsl"

BETWEEN vec3 place;
BETWEEN vec2 at;

void main() {
#ifdef VERTEX
    at = 2.0 * p3d_Vertex.xy - 1.0;
    place = (p3d_ModelMatrix * vec4(0.5 * at.x, 0.0, 0.5 * at.y, 1.0)).xyz;
    gl_Position = project(place);
#else
    float edge = pow(max(abs(at.x), abs(at.y)), 12.0);
    float bands = pow(0.5 + 0.499 * sin(22.0 * at.y + 1.2 * sin(4.0 * at.x + clock * PI / 3.0) - clock * PI / 1.5), 6.0);
    float strength = (0.05 + 0.055 * bands + 0.45 * edge) * smoothstep(0.1, 1.2, length(place));
    pixel = vec4(0.35, 0.85, 1.0, 0.4) * strength;
    gl_FragDepth = depth_at(length(place));
#endif
}
