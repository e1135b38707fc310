layout(location = 0) in vec2 corner;
uniform mat4 clipToDirection;
out vec3 direction;

void main() {
    direction = (clipToDirection * vec4(corner, 1.0, 1.0)).xyz;
    gl_Position = vec4(corner, 1.0, 1.0);
}
