// A ring, lying on a surface or facing the eye.
#include "parts/view.glsl"
uniform vec4 tint;
uniform float width;
uniform float least_pixels;
uniform float dotted;
uniform vec3 centre;
uniform vec3 normal;
uniform float radius;

BETWEEN vec2 spoke;  // in radii
BETWEEN vec3 place;
flat BETWEEN float lift;

void main() {
#ifdef VERTEX
    float away = length(centre), least = least_pixels * pixel_scale * pixel_angle * away, size = max(radius, least);
    // From afar it turns to the eye, or it would thin to a line.
    vec3 eyeward = -centre / away;
    float turned = 1e-3 + 1.5 * smoothstep(0.5, 2.0, least / (radius + 1e-12));
    vec3 axis = normalize(normal * sign(dot(normal, eyeward)) + eyeward * turned);
    vec3 side = perpendicular(axis);
    spoke = (2.0 * p3d_Vertex.xy - 1.0) * 1.5;
    place = centre + (side * spoke.x + cross(axis, side) * spoke.y) * size;
    lift = min(0.8 * size / away, 0.5);
    gl_Position = project(place);
#else
    float out_by = length(spoke), per_pixel = max(length(vec2(dFdx(out_by), dFdy(out_by))), 1e-9);
    float half_width = 0.5 * max(width * pixel_scale, 1.0);
    float gap = min(abs(out_by - 1.0) / per_pixel - half_width, dotted > 0.0 ? (out_by - 0.17) / per_pixel : 9.0);
    float core = fading(-0.5, 0.5, gap);
    pixel = vec4(tint.rgb * core, max(core, 0.35 * fading(0.0, 1.5, gap))) * tint.a;
    gl_FragDepth = depth_at(length(place) * (1.0 - lift));
#endif
}
