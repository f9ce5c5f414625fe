// A mesh of lit facets. The program that includes this supplies the vertex shader's main().
#include "parts/view.glsl"
#include "parts/light.glsl"

centroid BETWEEN vec4 place;  // in the scene, and the distance at which the haze was measured
flat BETWEEN vec3 normal;
centroid BETWEEN vec4 colour;
centroid BETWEEN vec3 direct;
centroid BETWEEN vec3 ambient;
centroid BETWEEN vec4 haze;

#ifdef VERTEX
in vec3 facing;
in vec4 paint;

vec3 placed_vertex() {
    return (p3d_ModelMatrix * p3d_Vertex).xyz;
}

vec3 placed_normal() {
    return normalize(mat3(p3d_ModelMatrix) * facing);
}

void light_vertex(vec3 point, vec3 lit_as) {
    Lighting lighting = lighting_at(point, lit_as);
    place = vec4(point, length(point));
    normal = lit_as;
    colour = paint;
    direct = lighting.direct;
    ambient = lighting.ambient;
    haze = haze_before(point);
    gl_Position = project(point);
}
#else
#include "parts/surface.glsl"

// On a facet so large that its corners are all far off, the haze at the corners is too thick.
vec4 haze_here() {
    return haze * min(length(place.xyz) / place.w, 1.0);
}

void paint_facet(float brightness) {
    vec4 shade = vec4(colour.rgb * brightness, colour.a);
    pixel = vec4(surface_colour(place.xyz, normal, shade, Lighting(direct, ambient), haze_here()), 1.0);
    gl_FragDepth = depth_at(length(place.xyz));
}
#endif
