layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 centre;  // w: radius if the sprite faces the eye, 0 if it lies still
layout(location = 2) in vec4 along;  // half its length; w: the shape
layout(location = 3) in vec4 across;  // half its width, if it lies still; w: a random number
layout(location = 4) in vec4 tint;

out vec2 place;
flat out vec4 colour;
flat out int shape;
flat out float seed;

void main() {
    vec3 toEye = eye - centre.xyz;
    float range = length(toEye), opacity = tint.a;
    vec3 first = along.xyz, second = across.xyz;
    shape = int(along.w + 0.5);
    if (shape == GLARE) opacity *= smoothstep(0.05, 0.6, dot(across.xyz, toEye) / range);
    if (centre.w > 0.0) {
        bool streak = dot(first, first) > 0.0;
        second = normalize(cross(toEye, streak ? first : vec3(0.001, 0.0, 1.0))) * centre.w;
        if (!streak) first = cross(second, toEye / range);
        // A puff in the driver's face would blind them.
        opacity *= smoothstep(1.2, 2.0 + 2.0 * centre.w, range);
    }
    place = corner;
    seed = across.w;
    vec3 light = ambient(vec3(0.0, 0.0, 1.0)) + sunLight * 0.5;
    light += 0.3 * headlights(centre.xyz, vec3(0.0));
    if (shape == DROP) light *= 2.5;
    if (shape == GLOW || shape == CHEVRON) light = vec3(shape == GLOW ? 2.5 : 1.2);
    if (shape == GLARE) light = vec3(3.0);
    colour = vec4(develop(fogged(linear(tint.rgb) * light, range)), opacity);
    vec3 world = centre.xyz + first * corner.x + second * corner.y;
    gl_Position = opacity > 0.002 ? worldToClip * vec4(world, 1.0) : vec4(0.0, 0.0, 2.0, 1.0);
}
