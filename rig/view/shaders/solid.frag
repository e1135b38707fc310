uniform sampler2D atlas, shadowMap;
uniform mat4 worldToShadow;
uniform float shadowTexels;  // 0 without shadows
uniform float mirrored;
uniform float translucency;  // 0 for all but the ghost

in vec3 world, local, surfaceNormal;
centroid in vec3 colour;
centroid in vec2 uv;
flat in int material;
flat in vec4 state;
flat in vec4 pattern, plate, perSize;
in float sideways;
out vec4 pixel;

#include "livery.glsl"

float sunShare(vec3 normal) {
    if (shadowTexels == 0.0) return 1.0;
    vec3 lifted = world + (normal + toSun) * (180.0 / shadowTexels);
    vec3 place = (worldToShadow * vec4(lifted, 1.0)).xyz;
    float fade = smoothstep(0.8, 0.98, max(abs(place.x), abs(place.y)));
    if (fade >= 1.0) return 1.0;
    place = place * 0.5 + 0.5;
    vec2 texel = place.xy * shadowTexels - 0.5;
    ivec2 corner = ivec2(texel);
    vec4 lit = step(place.z, vec4(
        texelFetch(shadowMap, corner, 0).r, texelFetch(shadowMap, corner + ivec2(1, 0), 0).r,
        texelFetch(shadowMap, corner + ivec2(0, 1), 0).r, texelFetch(shadowMap, corner + 1, 0).r));
    vec2 rows = mix(lit.xz, lit.yw, fract(texel.x));
    return max(mix(rows.x, rows.y, fract(texel.y)), fade);
}

vec3 wheelFace(out vec3 glow) {
    float radius = length(uv);
    // The styles are numbered as in sim/vehicles/parts/look.py.
    int style = int(pattern.w + 0.5);
    float angle = atan(uv.y, uv.x), wave = cos(angle * float(7 - 2 * min(style, 2)));
    if (style == 3) wave = max(cos(10.0 * angle + 5.0 * radius), cos(10.0 * angle - 5.0 * radius));
    float spoke = smoothstep(0.25, 0.45, wave + 0.5 - (style == 3 ? 1.0 : radius));
    if (style == 4) spoke = 1.0 - step(0.9, cos(5.0 * angle)) * band(radius, 0.7, 0.8);
    float metal = max(mix(spoke, style == 4 ? 0.95 : 0.35, state.z), max(step(0.9, radius), step(radius, 0.24)));
    float disc = step(radius, 0.72) * (1.0 - metal);
    glow = disc * state.y * vec3(4.0, 0.6 * state.y, 0.03);
    return mix(vec3(0.004 + 0.04 * disc), colour, metal);
}

void main() {
    vec3 normal = normalize(surfaceNormal);
    bool isBack = material != FOLIAGE && gl_FrontFacing == (mirrored > 0.5);
    if (isBack) normal = -normal;
    float range = distance(world, eye);
    vec3 ray = (world - eye) / range;

    // Sampled outside the branches, where derivatives are defined.
    bool onCar = material == PAINT || material == TRIM;
    vec2 plane = onCar ? local.xy + local.z : world.xy + world.z * 0.7;
    vec4 fine = texture(noise, plane * 0.23) - 0.5;
    vec2 broadPlace = material == ROAD ? uv * vec2(0.002, 0.09) : plane * 0.004;
    vec4 broad = texture(noise, broadPlace) - 0.5;
    vec4 picture = texture(atlas, uv);

    vec3 albedo = colour, glow = vec3(0.0);
    float gloss = 0.0;
    if (material == ROAD) {
        float rubber = exp(-uv.y * uv.y * 0.35) * (0.3 + 0.5 * broad.a);
        albedo *= (1.0 + 0.7 * fine.r + 0.16 * fine.a + 0.35 * broad.g) * (1.0 - rubber);
        albedo = mix(albedo, vec3(0.7), snowCover * smoothstep(0.1, -0.15, rubber + fine.g * 0.3));
        albedo *= 1.0 - 0.45 * wetness;
        gloss = wetness * clamp(0.55 + 1.2 * broad.b + 0.4 * fine.g, 0.1, 0.9);
    } else if (material == SOIL) {
        albedo *= (1.0 + 0.7 * fine.r + 0.5 * fine.a + 0.4 * broad.a) * (1.0 - 0.3 * wetness);
        albedo = mix(albedo, vec3(0.75), snowCover * 0.8);
    } else if (material == GRASS) {
        albedo = mix(albedo, albedo * vec3(1.7, 1.15, 0.9), smoothstep(-0.15, 0.3, broad.g));
        albedo *= 1.0 + 0.7 * fine.r + 0.6 * fine.a + 0.5 * broad.a;
        albedo = mix(albedo, vec3(0.8 + 0.2 * fine.a), snowCover);
    } else if (material == CONCRETE) {
        albedo *= 1.0 + 0.25 * fine.r + 0.4 * fine.g;
    } else if (material == PAINT) {
        albedo = mix(albedo, pattern.rgb, liveryShare(int(pattern.w + 0.5), local * perSize.xyz, perSize.w));
        float leftward = isBack ? -sideways : sideways;
        vec2 onPlate = (local.xz - plate.xy) / max(plate.z, 1e-3) * vec2(-sign(leftward), 1.0);
        if (abs(leftward) > 0.4) albedo = withNumber(albedo, int(plate.w + 0.5), onPlate, range);
        float scuff = smoothstep(0.0, 0.08, fine.a + 0.3 * fine.r - 0.5 + 0.55 * sqrt(state.w));
        scuff *= min(state.w * 4.0, 0.85);
        albedo = mix(albedo, vec3(0.06), scuff);
        gloss = 0.8 * (1.0 - scuff);
    } else if (material == GLASS) {
        gloss = 1.0;
    } else if (material == BRAKE_LAMP) {
        glow = colour * (0.15 + 1.2 * lamps + 5.0 * state.x);
    } else if (material == LAMP) {
        glow = colour * (1.5 + 4.0 * lamps);
    } else if (material == SIGN) {
        albedo = linear(picture.rgb);
        glow = albedo * (0.25 - 0.2 * darkness);
    } else if (material == FOLIAGE) {
        if (picture.a < 0.42) discard;
        albedo *= linear(picture.rgb);
        albedo = mix(albedo, vec3(0.6), snowCover * smoothstep(0.3, 0.55, picture.g));
    } else if (material == WHEEL) {
        albedo = wheelFace(glow);
    } else if (material == TRIM) {
        albedo *= 1.0 + 0.3 * fine.r;
        gloss = 0.05;
        glow = albedo * darkness * vec3(0.09, 0.075, 0.06);  // from the instruments
    }

    // The shadow map is too coarse for a cabin, so trim takes a fixed, soft share of the sun.
    float sun = material == TRIM ? 0.2 : sunShare(normal);
    if (material == FOLIAGE) sun = 0.7 + 0.2 * dot(-ray, toSun);
    vec3 light = albedo * (ambient(normal) + sunLight * sun * max(dot(normal, toSun), 0.0));
    if (material != TRIM) {
        // Paint takes less, or the car just ahead would be a blank shape.
        // A wet road takes more, or it would stay black.
        float share = material == PAINT ? 0.35 : material == ROAD ? 1.0 + 2.5 * wetness : 1.0;
        light += share * albedo * headlights(world, material == FOLIAGE ? vec3(0.0) : normal);
    }
    if (gloss > 0.0) {
        vec3 bounce = reflect(ray, normal);
        float fresnel = 0.05 + 0.75 * pow(1.0 - min(abs(dot(ray, normal)), 1.0), 5.0);
        vec3 seen = mix(horizon * 0.12, clearSky(bounce), smoothstep(-0.04, 0.06, bounce.z));
        light = mix(light, seen, fresnel * gloss);
        light += sunLight * sun * gloss * pow(max(dot(bounce, toSun), 0.0), 160.0);
    }
    pixel = vec4(develop(fogged(light + glow, range)), 1.0 - translucency);
}
