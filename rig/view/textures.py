"""The two textures, both computed at start-up: noise, and an atlas of trees and signs."""

import numpy as np
import raylib as rl
from numpy.typing import NDArray
from raylib import ffi

from rig.view.canvas import BLACK, WHITE, Canvas, Ink
from rig.view.mesh import Array
from sim.track.pit_lane import LIMIT_MPS

TREE_KINDS = 4  # two conifers, then two broadleaves
PIT_LIMIT = f"{3.6 * LIMIT_MPS:.0f}"
SIGNS: dict[str, tuple[Ink, Ink]] = {  # lettering and ground
    "50": (BLACK, WHITE),
    "100": (BLACK, WHITE),
    "150": (BLACK, WHITE),
    "<<<": (WHITE, (200, 25, 25, 255)),
    ">>>": (WHITE, (200, 25, 25, 255)),
    "START": (WHITE, (18, 24, 40, 255)),
    "FINISH": (WHITE, (18, 24, 40, 255)),
    "rig": (WHITE, (20, 70, 170, 255)),
    "PIT": (BLACK, (255, 205, 30, 255)),
    PIT_LIMIT: (WHITE, (200, 25, 25, 255)),
}
_ATLAS, _TREE_WIDTH, _TREE_HEIGHT, _SIGN_WIDTH, _SIGN_HEIGHT = 1024, 256, 512, 256, 128
_SIGN_TOP = 640  # clear of the trees, so that small mipmaps do not mix them
_DIGIT_TOP, _DIGIT_WIDTH, _DIGIT_HEIGHT = 528, 48, 96
DIGITS_UV = np.divide((0, _DIGIT_TOP, _DIGIT_WIDTH, _DIGIT_HEIGHT), _ATLAS)


def fractal(size: int, falloff: float, random: np.random.Generator, longest: int = 1) -> Array:
    """Return noise that tiles, with unit spread. A greater falloff makes it smoother."""
    cycles = np.hypot(np.fft.fftfreq(size)[:, None], np.fft.rfftfreq(size)) * size
    weight = np.where(cycles >= longest, np.maximum(cycles, 1) ** -falloff, 0)
    field = np.fft.irfft2(np.fft.rfft2(random.normal(size=(size, size))) * weight)
    return np.asarray(field / field.std())


def noise() -> NDArray[np.uint8]:
    random = np.random.default_rng(1)
    recipes = ((0.2, 24), (1.75, 3), (1.6, 3), (1.1, 4))
    layers = np.stack([fractal(512, falloff, random, longest) for falloff, longest in recipes], -1)
    return np.asarray(np.clip(128 + 38 * layers, 0, 255), np.uint8)


def atlas(canvas: Canvas) -> NDArray[np.uint8]:
    pixels = np.zeros((_ATLAS, _ATLAS, 4), np.uint8)
    pixels[..., :3] = (48, 72, 38)  # what filtering blends into the edges of leaves
    for kind in range(TREE_KINDS):
        _paint_tree(pixels[:_TREE_HEIGHT, kind * _TREE_WIDTH : (kind + 1) * _TREE_WIDTH], kind)
    for text in SIGNS:
        left, top = _sign_corner(text)
        pixels[top : top + _SIGN_HEIGHT, left : left + _SIGN_WIDTH] = _sign(canvas, text)
    digits = [
        _lettered(canvas, str(n), (_DIGIT_WIDTH, _DIGIT_HEIGHT), 96.0, BLACK, (0, 0, 0, 0))
        for n in range(10)
    ]
    pixels[_DIGIT_TOP : _DIGIT_TOP + _DIGIT_HEIGHT, : 10 * _DIGIT_WIDTH] = np.hstack(digits)
    return pixels


def tree_uv(kind: int) -> Array:
    return _corners(kind * _TREE_WIDTH, 0, _TREE_WIDTH, _TREE_HEIGHT)


def sign_uv(text: str) -> Array:
    return _corners(*_sign_corner(text), _SIGN_WIDTH, _SIGN_HEIGHT)


def _corners(left: int, top: int, width: int, height: int) -> Array:
    """Return bottom left, bottom right, top right and top left."""
    first, last, upper, lower = left + 3, left + width - 3, top + 3, top + height - 3
    corners = [(first, lower), (last, lower), (last, upper), (first, upper)]
    return np.asarray(np.divide(corners, _ATLAS))


def _sign_corner(text: str) -> tuple[int, int]:
    row, column = divmod(list(SIGNS).index(text), _ATLAS // _SIGN_WIDTH)
    return column * _SIGN_WIDTH, _SIGN_TOP + row * _SIGN_HEIGHT


def _sign(canvas: Canvas, text: str) -> NDArray[np.uint8]:
    size = min(130.0, 100 * (_SIGN_WIDTH - 36) / canvas.measure(text, 100))
    return _lettered(canvas, text, (_SIGN_WIDTH, _SIGN_HEIGHT), size, *SIGNS[text])


def _lettered(
    canvas: Canvas, text: str, pixels: tuple[int, int], size: float, lettering: Ink, ground: Ink
) -> NDArray[np.uint8]:
    width, height = pixels
    corner = ((width - canvas.measure(text, size)) / 2, (height - size) / 2)
    image = rl.GenImageColor(width, height, ground)
    spacing = canvas.font.baseSize * canvas.spacing  # applied before raylib scales the text
    rl.ImageDrawTextEx(
        ffi.addressof(image), canvas.font, text.encode(), corner, size, spacing, lettering
    )
    data = bytes(ffi.buffer(image.data, width * height * 4))
    rl.UnloadImage(image)
    return np.frombuffer(data, np.uint8).reshape(height, width, 4)


def _paint_tree(pixels: NDArray[np.uint8], kind: int) -> None:
    """Dab thousands of leaves, back to front, over a trunk."""
    random = np.random.default_rng(kind)
    for row in range(140, _TREE_HEIGHT):
        half = 1 + row // 85
        pixels[row, 128 - half : 128 + half] = (62, 50, 40, 255)
    leaves, shade, green = _conifer(random) if kind < 2 else _broadleaf(random)
    order = np.argsort(leaves[:, 1])
    columns = np.clip(128 + leaves[order, 0], 6, _TREE_WIDTH - 8).astype(int)
    rows = np.clip(leaves[order, 2], 6, _TREE_HEIGHT - 8).astype(int)
    shade = shade[order] * random.uniform(0.8, 1.2, len(order))
    colours = np.column_stack([np.clip(shade[:, None] * green, 0, 255), np.full(len(order), 255)])
    down, right = np.divmod(np.arange(9), 3)
    pixels[rows[:, None] + down, columns[:, None] + right] = colours[:, None]


def _conifer(random: np.random.Generator) -> tuple[Array, Array, Array]:
    drop = random.uniform(0, 1, (230, 1)) ** 0.75
    bearing = random.uniform(0, 2 * np.pi, drop.shape)
    length = (4 + 116 * drop) * random.uniform(0.65, 1, drop.shape)
    out = random.uniform(0, 1, (230, 90))
    spray = random.normal(size=(3, *out.shape)) * (1 + 6 * drop * (1.1 - out))
    leaves = np.stack(
        [
            length * out * np.cos(bearing) + spray[0],
            length * out * np.sin(bearing) + spray[1],
            10 + 410 * drop + length * out * (0.6 - 0.25 * out) + np.abs(spray[2]) * 1.5,
        ],
        axis=-1,
    )
    shade = 0.45 + 0.75 * out - 0.025 * np.abs(spray[2]) - 0.15 * drop
    return leaves.reshape(-1, 3), shade.ravel(), np.array([72.0, 112, 66])


def _broadleaf(random: np.random.Generator) -> tuple[Array, Array, Array]:
    def on_sphere(*shape: int) -> Array:
        directions = random.normal(size=(*shape, 3))
        return np.asarray(directions / np.linalg.norm(directions, axis=-1, keepdims=True))

    boughs = on_sphere(85, 1) * random.uniform(0.55, 1, (85, 1, 1))
    twigs = on_sphere(85, 260) * random.uniform(0.5, 1.15, (85, 260, 1))
    leaves = boughs * (92, 92, 185) + twigs * random.uniform(16, 30, (85, 1, 1)) + (0, 0, 232)
    shade = 0.68 - 0.26 * twigs[..., 2] - 0.2 * boughs[..., 2] + 0.12 * boughs[..., 1]
    return leaves.reshape(-1, 3), shade.ravel(), np.array([112.0, 146, 62])
