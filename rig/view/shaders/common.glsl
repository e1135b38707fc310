// Put before every shader. Light is linear until `develop`.
uniform mat4 worldToClip;
uniform vec3 eye;
uniform float time;
uniform vec3 toSun, sunLight, zenith, horizon;
uniform float visibility, cloudCover, wetness, snowCover;
uniform float darkness, lamps, beamCount;
uniform mat4 beamPlaces, beamAims;  // a column for each car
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

// What the headlights throw on a surface. A `normal` of zero takes light from every side.
vec3 headlights(vec3 place, vec3 normal) {
    float sum = 0.0;
    for (int index = 0; index < int(beamCount); index++) {
        vec3 away = place - beamPlaces[index].xyz, aim = beamAims[index].xyz;
        float range = length(away);
        vec3 ray = away / range;
        float ahead = max(dot(ray, aim), 0.0), squared = ahead * ahead;
        // A wide flood for the verges and a long spot, both cut off above the horizon.
        float flood = squared * squared * squared / (1.0 + range * range / 500.0);
        float spot = pow(ahead, 50.0) / (1.0 + range * range / 6000.0);
        float dipped = smoothstep(0.16, 0.0, ray.z - aim.z);
        // Rough ground sends light back even at a grazing angle.
        float facing = dot(normal, ray);
        float caught = smoothstep(0.3, 0.0, facing) * (0.7 - 0.3 * facing);
        sum += (0.9 * flood + 1.1 * spot) * dipped * caught;
    }
    return lamps * 2.2 * sum / (1.0 + 0.45 * sum) * vec3(1.0, 0.95, 0.84);
}

vec3 fogged(vec3 light, float range) { return mix(horizon, light, exp(-range / visibility)); }

// A soft shoulder, so that highlights keep their hue, then the screen's gamma.
vec3 develop(vec3 light) { return pow(1.0 - exp(-1.35 * max(light, 0.0)), vec3(1.0 / 2.0)); }
