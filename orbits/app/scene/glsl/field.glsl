// The map's overlays, on a square through the focus: which way gravity pulls and how hard, and who is "down".
#include "parts/view.glsl"
uniform sampler2D pulls;   // the pull's x and y, and the logarithm to base 2 of its strength
uniform sampler2D owners;  // the dominant body's colour, or nothing
uniform vec2 shown;        // 1 for each of the two that is
uniform float cells;       // arrows along a side

BETWEEN vec2 at;

#ifdef FRAGMENT
float from_segment(vec2 point, vec2 start, vec2 end) {
    vec2 along = end - start;
    return length(point - start - along * clamp(dot(point - start, along) / dot(along, along), 0.0, 1.0));
}

vec3 heat(float octaves) {
    float share = clamp((octaves + 4.0) / 8.0, 0.0, 1.0);
    return share < 0.5 ? mix(vec3(0.3, 0.42, 1.0), vec3(0.35, 0.95, 0.8), 2.0 * share)
                       : mix(vec3(0.35, 0.95, 0.8), vec3(1.0, 0.6, 0.25), 2.0 * share - 1.0);
}

vec4 field() {
    vec3 pull = texture(pulls, (floor(at * cells) + 0.5) / cells).xyz;
    vec2 way = pull.xy / max(length(pull.xy), 1e-20), within = fract(at * cells) - 0.5;
    vec2 point = vec2(dot(within, way), abs(within.x * way.y - within.y * way.x)), tip = vec2(0.3, 0.0);
    float gap = min(from_segment(point, -tip, tip), from_segment(point, vec2(0.12, 0.12), tip));
    float arrow = fading(0.3, 1.1, gap / (cells * length(fwidth(at)) * 0.7)) * step(1e-20, length(pull.xy));
    // Gravity doubles from one contour to the next.
    float octaves = texture(pulls, at).z;
    float contour = fading(0.2, 1.0, abs(fract(octaves + 0.5) - 0.5) / max(fwidth(octaves), 1e-6));
    return vec4(heat(pull.z), 1.0) * 0.75 * arrow + vec4(heat(octaves), 1.0) * (0.08 + 0.25 * contour) * (1.0 - arrow);
}

// Blurred and then cut at a half, the samples' staircase becomes a curve.
vec4 owner() {
    vec2 texel = 0.6 / vec2(textureSize(owners, 0));
    vec4 blurred = (texture(owners, at + texel) + texture(owners, at - texel)
                    + texture(owners, at + vec2(texel.x, -texel.y)) + texture(owners, at - vec2(texel.x, -texel.y))) / 4.0;
    return blurred / max(blurred.a, 1e-6) * smoothstep(0.42, 0.58, blurred.a);
}
#endif

void main() {
#ifdef VERTEX
    at = p3d_Vertex.xy;
    gl_Position = project((p3d_ModelMatrix * vec4(2.0 * at - 1.0, 0.0, 1.0)).xyz);
#else
    vec4 arrows = field() * shown.x;
    pixel = (arrows + owner() * 0.38 * shown.y * (1.0 - arrows.a)) * fading(0.38, 0.5, length(at - 0.5));
    gl_FragDepth = 0.0;
#endif
}
