// A rounded box with an outline, which is also every disc, ring and line of the HUD. Lengths are in pixels.
uniform vec4 shape;  // width, height, corner radius, outline width
uniform vec4 fill;
uniform vec4 outline;
BETWEEN vec2 from_middle;

#ifdef VERTEX
uniform mat4 p3d_ModelViewProjectionMatrix;
in vec4 p3d_Vertex;

void main() {
    from_middle = (p3d_Vertex.xy - 0.5) * (shape.xy + 2.0);
    gl_Position = p3d_ModelViewProjectionMatrix * vec4(from_middle.x, 0.0, from_middle.y, 1.0);
}
#else
out vec4 pixel;

void main() {
    vec2 beyond = abs(from_middle) - 0.5 * shape.xy + shape.z;
    float outside = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - shape.z;
    float edge = shape.w > 0.0 ? clamp(outside + shape.w + 0.5, 0.0, 1.0) : 0.0;
    vec4 colour = mix(vec4(fill.rgb * fill.a, fill.a), vec4(outline.rgb * outline.a, outline.a), edge);
    pixel = vec4(colour.rgb / max(colour.a, 1e-4), colour.a * clamp(0.5 - outside, 0.0, 1.0));
}
#endif
