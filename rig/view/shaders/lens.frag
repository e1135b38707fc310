uniform sampler2D picture;  // the finished view
uniform vec4 pane;  // in pixels: left, bottom, width and height
uniform mat4 hazes;  // a column for each: its middle, radius and strength
uniform vec4 backdrops;  // for each haze, the depth in front of which the picture is left as it is
uniform vec3 heading;  // the way of travel in clip space, as long as the blur is strong
uniform float drops, speed;

out vec4 pixel;

vec3 hashed(vec2 cell) {
    return fract(sin(vec3(dot(cell, vec2(127.1, 311.7)), dot(cell, vec2(269.5, 183.3)),
                          dot(cell, vec2(113.5, 271.9)))) * 43758.5);
}

// One drop to a cell: it lands, is blown up the glass, and dries. Returns its slope and its cover.
vec3 drop(vec2 place, float cells) {
    vec2 cell = floor(place * cells);
    float life = time * 0.45 + hashed(cell).x, age = fract(life);
    vec3 luck = hashed(cell + floor(life));
    if (luck.z > 0.55 * drops) return vec3(0.0);
    vec2 middle = 0.3 + 0.4 * luck.xy + vec2(0.0, (age - 0.5) * clamp(speed / 150.0 - 0.08, -0.1, 0.2));
    vec2 away = (fract(place * cells) - middle) / (0.1 + 0.1 * luck.x);
    float cover = smoothstep(1.0, 0.8, length(away)) * smoothstep(1.0, 0.7, age);
    return vec3(away * cover, cover);
}

void main() {
    vec2 place = 2.0 * (gl_FragCoord.xy - pane.xy) / pane.zw - 1.0;
    vec2 square = vec2(pane.z / pane.w, 1.0), seen = place;
    float depth = 0.0;
    for (int index = 0; index < 4; index++) {
        vec4 haze = hazes[index];
        if (haze.w == 0.0) break;
        vec2 away = (place - haze.xy) * square / haze.z;
        vec2 ripple = sin(away.yx * vec2(23.0, 17.0) - time * vec2(29.0, 21.0) + 3.0 * sin(away * 7.0));
        seen += ripple * 0.012 * haze.z * haze.w * max(1.0 - dot(away, away), 0.0) / square;
        if (depth == 0.0 && dot(away, away) < 1.0) depth = backdrops[index];
    }
    vec3 water = drops > 0.0 ? drop(place * square, 7.0) + drop(place * square + 3.3, 12.0) : vec3(0.0);
    gl_FragDepth = water.z > 0.0 ? 0.0 : depth;
    seen -= 0.09 * water.xy / square;

    // The middle stays sharp, for that is where a driver looks.
    vec2 flow = place * heading.z - heading.xy;
    flow *= 0.035 * smoothstep(0.25, 1.0, length(flow) / max(length(heading), 1e-3));
    vec3 sum = vec3(0.0);
    for (int tap = 0; tap < 5; tap++) {
        vec2 inside = clamp((seen - flow * float(tap) / 4.0) * 0.5 + 0.5, 1.0 / pane.zw, 1.0 - 1.0 / pane.zw);
        sum += textureLod(picture, inside * pane.zw / vec2(textureSize(picture, 0)), 0.0).rgb;
    }
    pixel = vec4(sum / 5.0 * (1.0 + 0.22 * water.y) + 0.05 * water.z, 1.0);
}
