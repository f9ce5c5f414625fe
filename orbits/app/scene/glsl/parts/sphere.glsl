// An exact sphere, traced through a cone of rays that covers it.
#include "parts/pattern.glsl"
uniform vec4 globe;
uniform float altitude;  // of the eye, in radii; given apart because float32 could not find it
uniform vec4 colours[8];
uniform float seed;

BETWEEN vec3 ray;

vec3 toward_centre() {
    return normalize(globe.xyz / globe.w);
}

#ifdef VERTEX
void cover_sphere(float radii) {
    float away = 1.0 + altitude;
    float angle = away > radii ? min(1.02 * asin(radii / away) + 2.0 * pixel_angle, PI) : PI;
    ray = on_cone(toward_centre(), angle * p3d_Vertex.y, p3d_Vertex.x);
    gl_Position = project_direction(ray, 0.5);
}
#else
// Radii along a ray to the surface; negative for a miss.
float to_surface(vec3 direction) {
    float middle = dot(direction, toward_centre()) * (1.0 + altitude), tangent = altitude * (2.0 + altitude);
    float gap = altitude > 1.0 ? 1.0 - squared(length(cross(direction, toward_centre())) * (1.0 + altitude))
                               : middle * middle - tangent;
    return gap < 0.0 || middle <= 0.0 ? -1.0 : tangent / (middle + sqrt(gap));
}
#endif
