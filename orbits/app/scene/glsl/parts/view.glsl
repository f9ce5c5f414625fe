// Positions are in "scene" coordinates: world axes, with the eye at the origin.
uniform mat4 p3d_ModelMatrix;
uniform mat4 p3d_ViewProjectionMatrix;
uniform float near;
uniform vec2 viewport;
uniform float pixel_angle;
uniform float pixel_scale;  // pixels drawn for each of the window's
uniform float clock;
uniform float daylight;  // how far the sky over the eye hides the starfield
uniform float dusk;      // how far it reddens the star

const float PI = 3.14159265;
const float FARTHEST = 0.999999;

#ifdef VERTEX
in vec4 p3d_Vertex;
#else
out vec4 pixel;
#endif

// Depth is the logarithm of distance, over 60 octaves.
float depth_at(float distance_away) {
    return min(log2(distance_away / near) / 60.0, FARTHEST);
}

// Clips at the near plane and never at a far one; the fragment shader must write the depth.
vec4 project(vec3 point) {
    vec4 clip = p3d_ViewProjectionMatrix * vec4(point, 0.0);
    return vec4(clip.xy, 0.5 * clip.w - 1.5 * near, clip.w);
}

// For small triangles, whose depth may be interpolated.
vec4 project_direction(vec3 direction, float depth) {
    vec4 clip = p3d_ViewProjectionMatrix * vec4(direction, 0.0);
    return vec4(clip.xy, (2.0 * depth - 1.0) * clip.w, clip.w);
}

vec3 perpendicular(vec3 direction) {
    return normalize(cross(direction, abs(direction.z) < 0.9 ? vec3(0.0, 0.0, 1.0) : vec3(1.0, 0.0, 0.0)));
}

// The direction at an angle from an axis, a share of the way round it.
vec3 on_cone(vec3 axis, float angle, float share) {
    vec3 side = perpendicular(axis);
    float around = 2.0 * PI * fract(share);
    return axis * cos(angle) + (side * cos(around) + cross(axis, side) * sin(around)) * sin(angle);
}

// A corner of the square from -1 to 1, for each of the six vertices of its two triangles.
vec2 quad_corner(int vertex) {
    int k = vertex % 6;
    return vec2(k == 1 || k == 2 || k == 4 ? 1.0 : -1.0, k == 2 || k >= 4 ? 1.0 : -1.0);
}

float squared(float x) {
    return x * x;
}

// 1 below `low`, falling smoothly to 0 at `high`.
float fading(float low, float high, float x) {
    return 1.0 - smoothstep(low, high, x);
}

vec3 hash(vec3 cell) {
    vec3 mixed = fract(cell * vec3(0.1371, 0.1193, 0.0917) + 0.31);
    mixed += dot(mixed, mixed.zxy + 27.7);
    return fract((mixed.xyz + mixed.yzx) * mixed.zxy);
}

#ifdef FRAGMENT
// Hides the bands in slow gradients.
float dither() {
    return (fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5) / 255.0;
}
#endif
