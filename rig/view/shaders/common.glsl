// Put before every shader. Light is linear until `develop`.
uniform mat4 worldToClip;
uniform vec3 eye;
uniform float time;
uniform vec3 toSun, sunLight, zenith, horizon;
uniform float visibility, cloudCover, wetness, snowCover;
uniform sampler2D noise;  // r: fine grain; g, b: cloudy; a: blotches

vec3 linear(vec3 srgb) { return pow(max(srgb, 0.0), vec3(2.2)); }

vec3 clearSky(vec3 direction) {
    float height = 1.0 - max(direction.z, 0.0);
    float glare = max(dot(direction, toSun), 0.0);
    height *= height;
    glare *= glare;
    return mix(zenith, horizon, height * height * height) + sunLight * 0.05 * glare * glare;
}

vec3 ambient(vec3 normal) {
    vec3 above = mix(zenith, horizon, 0.6) * 0.8;
    vec3 below = horizon * vec3(0.25, 0.24, 0.18) + sunLight * 0.03;
    return mix(below, above, normal.z * 0.5 + 0.5);
}

vec3 fogged(vec3 light, float range) { return mix(horizon, light, exp(-range / visibility)); }

// A soft shoulder, so that highlights keep their hue, then the screen's gamma.
vec3 develop(vec3 light) { return pow(1.0 - exp(-1.35 * max(light, 0.0)), vec3(1.0 / 2.0)); }
