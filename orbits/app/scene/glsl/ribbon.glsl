// A line as one quad for each segment, of a fixed width on the screen.
#include "parts/view.glsl"
uniform vec4 tint;
uniform float width;
uniform float dashed;
uniform float fade;

BETWEEN vec3 place;
BETWEEN float share;                // of the way along the line
noperspective BETWEEN float aside;  // pixels from its middle

float half_width() {
    return 0.5 * max(width * pixel_scale, 1.0);
}

#ifdef VERTEX
in vec3 other;
in vec2 along;

void main() {
    vec2 corner = quad_corner(gl_VertexID);
    vec3 start = (p3d_ModelMatrix * p3d_Vertex).xyz, end = (p3d_ModelMatrix * vec4(other, 1.0)).xyz;
    float start_ahead = project(start).w, end_ahead = project(end).w;
    // Cut off what is behind the eye, far enough ahead for float32 to find the cut.
    float plane = max(2.0 * near, 1e-5 * abs(end_ahead - start_ahead));
    float cut = (plane - start_ahead) / (end_ahead - start_ahead + 1e-30);
    vec2 kept = vec2(start_ahead < plane ? cut : 0.0, end_ahead < plane ? cut : 1.0);
    vec4 first = project(mix(start, end, kept.x)), last = project(mix(start, end, kept.y));
    vec2 heading = normalize((last.xy / last.w - first.xy / first.w) * viewport + 1e-9);

    float at = corner.x < 0.0 ? kept.x : kept.y;
    place = mix(start, end, at);
    share = mix(along.x, along.y, at);
    aside = corner.y * (half_width() + 1.5);
    gl_Position = corner.x < 0.0 ? first : last;
    gl_Position.xy += vec2(-heading.y, heading.x) * aside * 2.0 / viewport * gl_Position.w;
    if (max(start_ahead, end_ahead) < plane) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}
#else
void main() {
    // Dashes halve as they grow, so that each stays 16 to 32 pixels from the next.
    float per_pixel = max(length(vec2(dFdx(share), dFdy(share))), 1e-12);
    float period = exp2(ceil(log2(per_pixel * 16.0 * pixel_scale)));
    float dash = fading(-0.5, 0.5, (abs(fract(share / period) - 0.5) - 0.3) * period / per_pixel);
    float opacity = tint.a * (1.0 - fade * share) * mix(1.0, dash, dashed);
    // A dark edge keeps it readable against a bright sky.
    float core = fading(-0.5, 0.5, abs(aside) - half_width()), edge = fading(0.0, 1.5, abs(aside) - half_width());
    pixel = vec4(tint.rgb * core, max(core, 0.35 * edge)) * opacity;
    gl_FragDepth = depth_at(0.998 * length(place));
}
#endif
