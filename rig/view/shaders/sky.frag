in vec3 direction;
out vec4 pixel;

void main() {
    vec3 ray = normalize(direction);
    vec3 light = clearSky(ray) + sunLight * 6.0 * pow(max(dot(ray, toSun), 0.0), 3000.0);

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
