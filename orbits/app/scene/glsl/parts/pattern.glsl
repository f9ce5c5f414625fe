// Facets painted where there are no triangles small enough.
uniform vec3 eye_in_pattern;  // in the body's axes, modulo the period
const float PATTERN_PERIOD = 640.0;
const float SMALL_FACET = PATTERN_PERIOD / 192.0;
#define body_from_scene transpose(mat3(p3d_ModelMatrix))

// Space is cut into tetrahedra, whose slices look like facets. Returns the middle of one.
vec3 facet_at(vec3 point) {
    vec3 skewed = point + dot(point, vec3(1.0 / 3.0)), within = fract(skewed);
    vec3 order = step(within.yzx, within);
    vec3 middle = floor(skewed) + 0.25 * (2.0 + order - order.zxy);
    return middle - dot(middle, vec3(1.0 / 6.0));
}

// Smooth patches, from about -1 to 1.
float patches(vec3 point, float seed) {
    vec3 bent = point + 0.6 * sin(1.7 * point.yzx + seed) + 0.25 * sin(4.1 * point.zxy);
    return dot(sin(bent + seed * vec3(1.0, 2.0, 3.0)), cos(1.3 * bent.zxy)) / 1.3;
}

// Three numbers from -0.5 to 0.5 for the small facet at a point, fading to 0 where it is too far to see.
vec3 grain_underfoot(vec3 point) {
    vec3 facet = facet_at((body_from_scene * point + eye_in_pattern) / SMALL_FACET);
    float visible = fading(0.05, 0.4, length(point) * pixel_angle / SMALL_FACET);
    return (hash(mod(floor(facet * 24.0 + 0.5), 768.0)) - 0.5) * visible;
}
