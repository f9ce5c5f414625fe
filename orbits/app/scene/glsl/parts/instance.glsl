// One copy of a model for each thrown thing, with the model's Y along the thing's heading.
const int MOST_DRAWN = 96;
uniform vec4 places[MOST_DRAWN];
uniform vec4 headings[MOST_DRAWN];

mat3 instance_axes() {
    // Something at rest has no heading.
    vec3 heading = normalize(headings[gl_InstanceID].xyz + 1e-6);
    vec3 side = normalize(cross(heading, abs(heading.z) < 0.99 ? vec3(0.0, 0.0, 1.0) : vec3(1.0, 0.0, 0.0)));
    return mat3(side, heading, cross(side, heading));
}

vec3 instance_vertex() {
    return places[gl_InstanceID].xyz + instance_axes() * p3d_Vertex.xyz;
}
