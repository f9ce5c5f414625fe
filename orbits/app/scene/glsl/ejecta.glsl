// Rocks thrown out of an impact at the top of a unit sphere, which cool as they fly. Each is twelve vertices.
#include "parts/facets.glsl"
#include "parts/pattern.glsl"
#include "parts/scars.glsl"
uniform vec4 ejecta;  // the age, in the time of a fall through the radius; the scar's angle; a rock's size; 1 on a star

void main() {
#ifdef VERTEX
    float rock = float(gl_VertexID / 12);
    vec3 luck = hash(vec3(rock * 7.0, mod(rock, 31.0), 3.0)), more = hash(vec3(5.0, rock * 3.0, mod(rock, 17.0)));
    float vigour = min(ejecta.y, 1.6), height = vigour * (0.12 + 1.9 * luck.x * luck.x * luck.x);
    float flown = (ejecta.x - 0.35 * more.x * more.x) / (sqrt(8.0 * height) * (1.0 + height));
    float share = clamp(flown, 0.0, 1.0);
    // Fast at first and slow at the top, as under a pull that weakens with height.
    float risen = pow(4.0 * share * (1.0 - share), 0.85);
    float angle = vigour * (0.25 * luck.z + (0.4 + 1.3 * more.y) * pow(share, 0.65));
    vec3 centre = on_cone(vec3(0.0, 0.0, 1.0), angle, luck.y) * (1.0 + height * risen);

    vec3 axis = normalize(more - 0.5 + 1e-3);
    float spin = ejecta.x * (2.0 + 6.0 * luck.z), size = ejecta.z * (0.25 + 1.2 * pow(more.z, 6.0));
    vec3 corner = mix(axis * dot(axis, p3d_Vertex.xyz), p3d_Vertex.xyz, cos(spin)) + cross(axis, p3d_Vertex.xyz) * sin(spin);
    vec3 face = mix(axis * dot(axis, facing), facing, cos(spin)) + cross(axis, facing) * sin(spin);
    vec3 middle = (p3d_ModelMatrix * vec4(centre, 1.0)).xyz;
    float least = 1.1 * pixel_angle * length(middle) / length(p3d_ModelMatrix[0].xyz);
    size = clamp(least, size, 4.0 * size) * step(0.0, flown) * fading(0.94, 1.0, flown);
    light_vertex(middle + mat3(p3d_ModelMatrix) * corner * size, normalize(mat3(p3d_ModelMatrix) * face));

    float heat = 1.2 * exp(-ejecta.x * (0.12 + 0.7 * more.y));
    heat *= mix(0.35, 1.1, hash(vec3(rock, float(gl_VertexID / 3 % 4) * 9.0, 2.0)).x);
    heat = max(heat, ejecta.w * (0.55 + 0.5 * more.y));
    float molten = smoothstep(0.06, 0.35, heat);
    colour = vec4(mix(paint.rgb, incandescence(heat) * (0.88 + 0.12 * face.z), molten), molten);
#else
    paint_facet(1.0);
    // Nothing lights a star.
    if (ejecta.w > 0.0) pixel = vec4(colour.rgb, 1.0);
#endif
}
