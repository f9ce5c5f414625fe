// Flames, which flicker. The paint's glow is how bright each corner is.
#include "parts/view.glsl"

BETWEEN vec3 place;
BETWEEN vec4 colour;

#ifdef VERTEX
in vec4 paint;

void main() {
    vec3 luck = hash(floor(p3d_Vertex.xyz * 40.0 + 0.3)) * 20.0 + p3d_ModelMatrix[1].xyz * 2.0;
    vec3 flicker = 1.0 + 0.13 * sin(clock * PI * vec3(9.0, 11.0, 13.0) + luck);
    place = (p3d_ModelMatrix * vec4(p3d_Vertex.xyz * flicker, 1.0)).xyz;
    colour = paint;
    gl_Position = project(place);
}
#else
void main() {
    pixel = vec4(colour.rgb, 0.65) * colour.a;
    gl_FragDepth = depth_at(length(place));
}
#endif
