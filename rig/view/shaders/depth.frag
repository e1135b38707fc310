uniform sampler2D atlas;
centroid in vec2 uv;
flat in int material;

void main() {
    if (material == FOLIAGE && textureLod(atlas, uv, 1.0).a < 0.5) discard;
}
