// A planet's rings, with its shadow across them.
#include "parts/view.glsl"
#include "parts/light.glsl"
uniform vec4 globe;
uniform vec3 ring_paint;
uniform vec2 ring_edges;

BETWEEN vec3 spoke;  // from the centre, in outer radii

void main() {
#ifdef VERTEX
    spoke = on_cone(pole, PI / 2.0, p3d_Vertex.x) * mix(0.99 * ring_edges.x / ring_edges.y, 1.01, p3d_Vertex.y);
    gl_Position = project(globe.xyz + spoke * ring_edges.y);
#else
    vec3 point = globe.xyz + spoke * ring_edges.y;
    float share = (length(spoke) * ring_edges.y - ring_edges.x) / (ring_edges.y - ring_edges.x);
    float sharp = fading(0.005, 0.03, fwidth(share));
    vec3 broad = hash(vec3(floor(share * 11.0), 3.0, 5.0)), fine = hash(vec3(floor(share * 53.0), 1.0, 2.0));
    float density = ring_density(share) * (0.8 + 0.3 * broad.x + 0.3 * sharp * (fine.x - 0.5)) * 1.15;
    vec3 colour = ring_paint * (0.8 + 0.2 * broad.y + 0.1 * (broad - 0.5));
    float off_axis = length(cross(spoke, SUN)) * ring_edges.y;
    float lit = dot(spoke, SUN) > 0.0 || host.w <= 0.0 ? 1.0 : smoothstep(0.94, 1.06, off_axis / host.w);
    pixel = vec4(colour * sqrt(SUN_COLOUR * lit + 0.6 * NIGHT), 1.0 - daylight * (1.0 - 0.85 * lit)) * min(density, 0.95);
    gl_FragDepth = depth_at(length(point));
#endif
}
