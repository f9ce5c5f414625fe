// The light of an impact: a fireball in a halo, or with `veil` the glare that it throws over the whole picture.
#include "parts/view.glsl"
uniform vec4 flash;  // its place, and its radius
uniform float glare;
uniform float veil;
const float HALO = 7.0;

BETWEEN vec3 ray;

void main() {
    float away = length(flash.xyz), size = max(flash.w / away, 9.0 * pixel_angle);
#ifdef VERTEX
    ray = on_cone(flash.xyz / away, (veil > 0.0 ? PI : min(HALO * size, PI)) * p3d_Vertex.y, p3d_Vertex.x);
    gl_Position = project_direction(ray, 0.5);
#else
    float radii = distance(normalize(ray), flash.xyz / away) / size;
    float core = glare * (1.6 * exp(-radii * radii) + 0.55 * fading(0.0, HALO, radii) / (1.0 + radii));
    float light = veil > 0.0 ? pow(glare, 6.0) * min(4.0 * size * size, 0.9) : core;
    pixel = vec4(min(light * (veil > 0.0 ? vec3(1.0, 0.93, 0.8) : vec3(1.5, 0.95, 0.5)), 1.0), min(0.6 * light, 1.0));
    gl_FragDepth = depth_at(max(away - 2.2 * flash.w, 0.5 * away));
#endif
}
