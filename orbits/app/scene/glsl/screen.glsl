// The finished picture, stretched over the window.
BETWEEN vec2 at;

#ifdef VERTEX
in vec4 p3d_Vertex;

void main() {
    at = p3d_Vertex.xy;
    gl_Position = vec4(2.0 * at - 1.0, 0.0, 1.0);
}
#else
uniform sampler2D picture;
out vec4 pixel;

void main() {
    pixel = vec4(texture(picture, at).rgb, 1.0);
}
#endif
