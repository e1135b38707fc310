in vec3 direction;
out vec4 pixel;

float stars(vec3 ray) {
    vec3 cell = floor(ray * 150.0);
    float chance = fract(sin(dot(cell, vec3(12.99, 78.23, 37.72))) * 43758.5);
    return max(chance - 0.985, 0.0) * 90.0 * smoothstep(0.3, 0.0, length(ray * 150.0 - cell - 0.5));
}

void main() {
    vec3 ray = normalize(direction);
    vec3 light = clearSky(ray) + sunLight * 6.0 * pow(max(dot(ray, toSun), 0.0), 3000.0);
    if (darkness > 0.5) {
        light += (darkness - 0.5) * smoothstep(0.99985, 0.9999, dot(ray, toSun)) * 3.0;  // the moon
        light += (darkness - 0.5) * stars(ray);
    }

    vec2 place = ray.xy / (max(ray.z, 0.0) + 0.12) * 0.085 + time * 0.0004;
    float density = texture(noise, place).g;
    float sunward = texture(noise, place + toSun.xy * 0.006).g;
    float edge = 0.78 - 0.7 * cloudCover;
    float cloud = smoothstep(edge, edge + 0.16, density) * smoothstep(0.0, 0.14, ray.z);
    float lit = clamp(0.75 + 4.0 * (density - sunward) - 1.2 * (density - edge), 0.0, 1.0);
    vec3 cloudLight = horizon * (1.25 - 0.8 * density) + sunLight * 0.5 * lit;
    light = mix(light, cloudLight, cloud);

    light = mix(horizon, light, 1.0 - exp(-max(ray.z, 0.0) * visibility * 0.008));
    pixel = vec4(develop(light), 1.0);
}
