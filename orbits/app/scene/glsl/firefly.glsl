// Fireflies: they wander over the grass, and show only at night.
#include "parts/view.glsl"
#include "parts/light.glsl"
uniform float cover_reach;

BETWEEN vec2 corner;
BETWEEN float brightness;

void main() {
#ifdef VERTEX
    vec3 luck = hash(floor(p3d_Vertex.xyz * 9.0));
    vec3 wander = 0.5 * sin(clock * PI / vec3(4.0, 5.0, 6.0) + 50.0 * luck);
    vec3 point = (p3d_ModelMatrix * vec4(p3d_Vertex.xyz + wander, 1.0)).xyz;
    float away = length(point), night = fading(-0.35, -0.05, dot(normalize(point - host.xyz), SUN));
    float blink = smoothstep(-0.6, 0.5, sin(clock * PI / 2.0 + 80.0 * luck.x));
    brightness = night * blink * fading(0.6 * cover_reach, cover_reach, away);
    corner = quad_corner(gl_VertexID);
    gl_Position = project_direction(point, depth_at(max(away, near)));
    float pixels = step(0.01, brightness) * (0.1 / (away + 1.0) / pixel_angle + 1.5);
    gl_Position.xy += corner * pixels * 2.0 / viewport * gl_Position.w;
#else
    float core = max(1.0 - length(corner), 0.0);
    pixel = vec4(vec3(0.85, 1.0, 0.35) * brightness * core * core * (0.6 + 2.5 * core * core), 0.0);
#endif
}
