in vec2 place;
flat in vec4 colour;
flat in int shape;
flat in float seed;
out vec4 pixel;

void main() {
    float wisps = texture(noise, place * 0.13 + seed * vec2(7.0, 13.0)).g;
    float roundness = max(1.0 - dot(place, place), 0.0);
    vec2 edge = abs(place);
    float cover = roundness;
    if (shape == PUFF) cover = roundness * roundness * (0.2 + 1.6 * wisps);
    else if (shape == GLARE) cover = 0.25 * roundness * roundness + pow(roundness, 14.0);
    else if (shape == CHIP) cover = step(edge.x + edge.y * (1.0 + seed), 1.0);
    else if (shape == STRIPE) cover = smoothstep(1.0, 0.6, edge.y);
    else if (shape == SHADE) cover = smoothstep(1.0, 0.65, edge.x) * smoothstep(1.0, 0.5, edge.y);
    else if (shape == CHEVRON) cover = smoothstep(0.62, 0.52, abs(place.x + 0.8 * edge.y - 0.4));
    pixel = vec4(colour.rgb, colour.a * min(cover, 1.0));
}
