layout(location = 0) in vec3 position;
layout(location = 1) in vec3 vertexNormal;
layout(location = 2) in vec4 finish;  // colour, material
layout(location = 3) in vec2 vertexUv;
layout(location = 4) in vec4 rowX;
layout(location = 5) in vec4 rowY;
layout(location = 6) in vec4 rowZ;
layout(location = 7) in vec4 paint;  // colour, damage
layout(location = 8) in vec4 activity;  // brake lamps, brake glow, spoke blur, wheel style
layout(location = 9) in vec4 livery;  // colour, style
layout(location = 10) in vec4 roundel;  // x, z, radius, racing number
layout(location = 11) in vec4 size;  // 1 over length, width and height; the waist's share

out vec3 world, local, surfaceNormal;
centroid out vec3 colour;
centroid out vec2 uv;
flat out int material;
flat out vec4 state;  // brake lamps, brake glow, spoke blur, damage
flat out vec4 pattern, plate, perSize;
out float sideways;  // of the normal, in the body's axes

void main() {
    material = int(finish.a + 0.5);
    local = position;
    // Dents depend on position alone, so that panels stay joined; the ends crumple most.
    float crumple = max(paint.a - 0.25, 0.0) * (0.25 + smoothstep(0.9, 2.0, abs(position.x)));
    vec3 ripple = sin(position.yzx * 9.0 + position.zxy * 5.0 + 1.0);
    vec4 dented = vec4(position + crumple * (0.05 * ripple - 0.06 * position), 1.0);
    vec3 normal = vertexNormal + crumple * 0.5 * ripple.zxy;

    world = vec3(dot(rowX, dented), dot(rowY, dented), dot(rowZ, dented));
    surfaceNormal = vec3(dot(rowX.xyz, normal), dot(rowY.xyz, normal), dot(rowZ.xyz, normal));
    colour = linear(material == PAINT || material == WHEEL ? finish.rgb * paint.rgb : finish.rgb);
    pattern = vec4(linear(livery.rgb), material == WHEEL ? activity.w : livery.w);
    plate = roundel;
    perSize = size;
    sideways = vertexNormal.y;
    uv = vertexUv;
    state = vec4(activity.xyz, paint.a);
    gl_Position = worldToClip * vec4(world, 1.0);
}
