// Ground that impacts have melted. It needs pattern.glsl.
const int MOST_SCARS = 6;
const float COOLING = 45.0;  // seconds
uniform vec4 scars[2 * MOST_SCARS];  // its direction in the body's axes, and its angle; then its age, and how far it has spread

vec3 incandescence(float heat) {
    vec3 red = vec3(0.75, 0.1, 0.03), orange = vec3(1.0, 0.45, 0.06), white = vec3(1.0, 0.93, 0.6);
    return mix(mix(red, orange, smoothstep(0.25, 0.6, heat)), white, smoothstep(0.6, 1.15, heat));
}

// A paint, under any scars at a direction from the centre of a body of some radius.
vec4 scarred(vec4 paint, vec3 up, float radius) {
    if (scars[0].w <= 0.0) return paint;
    float count = clamp(radius / 2.2, 8.0, 300.0);
    vec3 facet = facet_at(up * count), grain = hash(facet * 24.0), middle = normalize(facet);
    // Plates of crust form first, and the cracks between them glow the longest.
    float rift = min(abs(patches(0.1 * facet, 3.0)), 1.6 * abs(patches(0.23 * facet.yzx, 5.0)));
    float crack = fading(0.02, 0.3, rift + 0.1 * grain.y);
    vec3 basalt = vec3(0.33, 0.3, 0.31) * (0.8 + 0.25 * grain.x + 0.2 * patches(5.0 * middle, 1.0) - 0.3 * crack);
    for (int k = 0; k < MOST_SCARS && scars[2 * k].w > 0.0; k++) {
        float angle = scars[2 * k].w, age = scars[2 * k + 1].x, spread = scars[2 * k + 1].y;
        float reach = 2.0 * asin(min(0.5 * distance(middle, scars[2 * k].xyz), 1.0)) / angle;
        reach *= angle < 3.14 ? 1.04 + 0.06 * patches(middle * 6.0 / angle, 2.0) + 0.05 * grain.z : 0.8;
        float heat = (1.05 - 0.6 * reach * reach) * exp(-age / COOLING * mix(5.0 + 2.0 * grain.y, 0.8, crack));
        heat += 0.04 * sin(1.5 * age + 30.0 * grain.x) * heat + (1.0 - spread) * fading(0.0, 0.25, spread - reach);
        float molten = smoothstep(0.06, 0.35, heat);
        vec4 melt = vec4(mix(basalt, incandescence(heat), molten), molten);
        paint = mix(paint, melt, fading(spread - 0.1, spread, reach));
    }
    return paint;
}
