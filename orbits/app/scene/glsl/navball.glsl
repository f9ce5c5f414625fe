// The navball: every direction ahead of the ship, on a disc. Directions are in the ship's axes.
uniform float radius;  // in pixels
uniform vec3 zenith;
uniform vec3 north;
uniform vec3 prograde;  // this and the next two are zero when there is none
uniform vec3 target;
uniform vec3 burn;
BETWEEN vec2 place;

#ifdef VERTEX
uniform mat4 p3d_ModelViewProjectionMatrix;
in vec4 p3d_Vertex;

void main() {
    place = (p3d_Vertex.xy - 0.5) * 2.5;
    gl_Position = p3d_ModelViewProjectionMatrix * vec4(place.x * radius, 0.0, place.y * radius, 1.0);
}
#else
out vec4 pixel;
vec4 ball = vec4(0.0);  // premultiplied

const float QUARTER = 1.5707963;
const float SIZE = 0.14;

// How much of a pixel a stroke covers, from the distance to its middle and its half-width.
float stroke(float away, float width) {
    return clamp((width - away) * radius + 0.5, 0.0, 1.0);
}

float segment(vec2 p, vec2 a, vec2 b) {
    return length(p - mix(a, b, clamp(dot(p - a, b - a) / dot(b - a, b - a), 0.0, 1.0)));
}

// Equal angles take equal room, so that the rim can be read. What is behind stays on the rim.
vec2 from_mark(vec3 way) {
    vec2 side = length(way.xz) > 1e-5 ? normalize(way.xz) : vec2(0.0, 1.0);
    return place - side * min(acos(clamp(way.y, -1.0, 1.0)) / QUARTER, 1.0);
}

void paint(float away, vec3 colour, float opacity) {
    ball = mix(ball, vec4(0.03, 0.04, 0.08, 1.0), stroke(away, 0.05) * 0.7 * opacity);
    ball = mix(ball, vec4(colour, 1.0), stroke(away, 0.022) * opacity);
}

void main() {
    float out_by = length(place), angle = min(out_by, 1.0) * QUARTER;
    vec2 side = place / max(out_by, 1e-5) * sin(angle);
    vec3 way = vec3(side.x, cos(angle), side.y);
    float pitch = asin(clamp(dot(way, zenith), -1.0, 1.0)) / QUARTER;
    float heading = atan(dot(way, cross(north, zenith)), dot(way, north)) / QUARTER;
    vec3 colour = mix(vec3(0.52, 0.33, 0.17), vec3(0.2, 0.48, 0.76), clamp(pitch * radius + 0.5, 0.0, 1.0));
    float ladder = abs(fract(pitch * 3.0 + 0.5) - 0.5) / 3.0;
    float meridians = abs(fract(heading * 2.0 + 0.5) - 0.5) / 2.0 * cos(pitch * QUARTER);
    colour = mix(colour, vec3(1.0), max(0.22 * stroke(min(ladder, meridians), 0.01), stroke(abs(pitch), 0.016)));
    ball = vec4(colour * (1.0 - 0.4 * out_by * out_by), 1.0) * stroke(out_by, 1.0);

    if (dot(prograde, prograde) > 0.0) {
        bool ahead = prograde.y >= 0.0;
        vec2 p = from_mark(ahead ? prograde : -prograde), q = vec2(abs(p.x), p.y);
        float spokes = ahead
            ? min(segment(q, vec2(SIZE, 0.0), vec2(1.8 * SIZE, 0.0)), segment(q, vec2(0.0, SIZE), vec2(0.0, 1.8 * SIZE)))
            : segment(abs(p), vec2(0.0), vec2(0.7 * SIZE));
        paint(min(abs(length(p) - SIZE), spokes), ahead ? vec3(0.56, 0.92, 0.58) : vec3(1.0, 0.5, 0.44), 1.0);
    }
    if (dot(target, target) > 0.0) {
        vec2 p = abs(from_mark(target));
        paint(abs(max(p.x, p.y) - 0.8 * SIZE), vec3(0.5, 0.88, 1.0), target.y >= 0.0 ? 1.0 : 0.5);
    }
    if (dot(burn, burn) > 0.0) {
        vec2 p = abs(from_mark(burn));
        paint(abs(p.x + p.y - SIZE) * 0.707, vec3(0.93, 0.62, 1.0), burn.y >= 0.0 ? 1.0 : 0.5);
    }
    vec2 q = vec2(abs(place.x), place.y);
    paint(min(segment(q, vec2(0.3, 0.0), vec2(0.52, 0.0)), length(place) - 0.015), vec3(1.0, 0.75, 0.34), 1.0);
    pixel = vec4(ball.rgb / max(ball.a, 1e-4), ball.a);
}
#endif
