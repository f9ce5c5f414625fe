// An exact sphere, traced through a cone of rays that covers it.
uniform vec4 globe;
uniform float altitude;  // of the eye, in radii; given apart because float32 could not find it
#define body_from_scene transpose(mat3(p3d_ModelMatrix))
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

// Space is cut into tetrahedra, whose slices look like facets. Returns the middle of one.
vec3 facet_at(vec3 point) {
    vec3 skewed = point + dot(point, vec3(1.0 / 3.0)), within = fract(skewed);
    vec3 order = step(within.yzx, within);
    vec3 middle = floor(skewed) + 0.25 * (2.0 + order - order.zxy);
    return middle - dot(middle, vec3(1.0 / 6.0));
}

// Smooth patches, from about -1 to 1.
float patches(vec3 point) {
    vec3 bent = point + 0.6 * sin(1.7 * point.yzx + seed) + 0.25 * sin(4.1 * point.zxy);
    return dot(sin(bent + seed * vec3(1.0, 2.0, 3.0)), cos(1.3 * bent.zxy)) / 1.3;
}
#endif
