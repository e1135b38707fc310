// A painted panel's livery and racing number. `place` is in shares of the body's size.

uniform vec4 digits;  // in the atlas: the corner of the 0, and the size of each

float band(float value, float from, float to) {
    return smoothstep(from - 0.004, from + 0.004, value) * smoothstep(to + 0.004, to - 0.004, value);
}

// The styles are numbered as in sim/vehicles/parts/look.py. Returns the share of the second paint.
float liveryShare(int style, vec3 place, float waist) {
    float across = abs(place.y);
    if (style == 1) return band(across, 0.025, 0.13);
    if (style == 2) return band(place.z - 0.08 * place.x * waist, waist * 0.95, waist * 1.25);
    if (style == 3) return band(place.z + 0.45 * place.x * waist, -1.0, waist * 1.05);
    if (style == 4) return band(place.x + 0.3 * across + 0.25 * (waist - place.z), 0.24, 0.42);
    if (style == 5) {
        ivec3 cell = ivec3(floor(local * 4.5 + 0.5));
        return float((cell.x + cell.y + cell.z) & 1) * step(place.x + 0.25 * place.z, -0.04);
    }
    if (style == 6) {
        float tongue = abs(fract(6.0 * (place.z + across) + 0.2 * sin(22.0 * place.x)) - 0.5);
        return band(place.x + 0.6 * tongue * tongue + 0.25 * tongue, 0.33, 2.0);
    }
    return 0.0;
}

// `plate` runs from -1 to 1 across a white roundel, and its x grows the way that one reads.
vec3 withNumber(vec3 panel, int number, vec2 plate, float range) {
    float roundel = smoothstep(1.0, 0.95, length(plate));
    if (number == 0 || roundel == 0.0) return panel;
    float along = plate.x / 0.8 + (number < 10 ? 0.5 : 1.0);
    int digit = number < 10 || along >= 1.0 ? number % 10 : number / 10;
    vec2 inCell = vec2(fract(along), 0.5 - plate.y / 1.6);
    bool isInside = along > 0.0 && along < (number < 10 ? 1.0 : 2.0) && abs(plate.y) < 0.8;
    vec2 texel = digits.xy + (vec2(digit, 0) + inCell) * digits.zw;
    float ink = isInside ? textureLod(atlas, texel, clamp(log2(range / 9.0), 0.0, 3.0)).a : 0.0;
    return mix(panel, vec3(0.85 * (1.0 - ink)), roundel);
}
