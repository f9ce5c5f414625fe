// The sky, and from space the rim: a cone of rays round the planet, finest at its horizon.
#include "parts/view.glsl"
#include "parts/light.glsl"
uniform vec4 globe;

BETWEEN vec4 glow;

void main() {
#ifdef VERTEX
    float away = length(host.xyz / host.w);
    float horizon = asin(min(globe.w / host.w / away, 1.0));
    float top = away > air.w ? asin(air.w / away) : PI;
    float row = p3d_Vertex.y, angle = row == 0.0 ? 0.7 * horizon : mix(horizon, top, pow(row, 1.6) - 0.002);
    vec3 axis = host.xyz / host.w / away, direction = on_cone(axis, row == 1.0 ? top : angle, p3d_Vertex.x);
    float leave = away * cos(angle) + sqrt(max(air.w * air.w - squared(away * sin(angle)), 0.0));
    // From inside, even the thin air overhead makes a sky; from outside, the rim fades gently.
    glow = air_along(direction, 1e30, mix(2.2, 13.0, within_air(away)), 10);
    gl_Position = project_direction(direction, depth_at(max(leave * host.w, 2.0 * near)));
#else
    pixel = vec4(glow.rgb + dither(), 0.62 * glow.a);
#endif
}
