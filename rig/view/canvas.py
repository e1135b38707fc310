"""Flat drawing over the scene, in units that make the screen about 1280 by 720."""

import math
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import raylib as rl
from numpy.typing import NDArray
from raylib import defines, ffi

Ink = tuple[int, int, int, int]

WHITE: Ink = (245, 247, 250, 255)
GREY: Ink = (165, 173, 186, 255)
FAINT: Ink = (255, 255, 255, 40)
BLACK: Ink = (10, 12, 16, 255)
PANEL: Ink = (10, 13, 20, 190)
GREEN: Ink = (50, 215, 100, 255)
AMBER: Ink = (255, 190, 30, 255)
RED: Ink = (235, 40, 40, 255)
BLUE: Ink = (70, 160, 255, 255)
PURPLE: Ink = (200, 110, 255, 255)

_Call = tuple[Callable[..., None], tuple[Any, ...]]

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0

_FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts")
_FONT_FILES = (
    "DejaVuSansCondensed-Bold.ttf",
    "DejaVuSans-Bold.ttf",
    "LiberationSans-Bold.ttf",
    "NotoSans-Bold.ttf",
    "FreeSansBold.ttf",
)
_PUNCTUATION = (0x2013, 0x2014, *range(0x2018, 0x201F), 0x2026)  # dashes, curly quotes, ellipsis
_GLYPHS = [*range(0x20, 0x7F), *range(0xA0, 0x180), *_PUNCTUATION]


@cache
def font_path() -> Path | None:
    found = (
        path for name in _FONT_FILES for top in _FONT_FOLDERS for path in Path(top).rglob(name)
    )
    return next(found, None)


class Canvas:
    def __init__(self) -> None:
        self.width, self.height = 1280.0, 720.0
        self.scale = 1.0  # pixels in a unit
        self._kept: dict[str, tuple[Hashable, list[_Call]]] = {}
        self._keeping: list[_Call] | None = None
        self.font = rl.GetFontDefault()
        self.spacing = 0.1  # raylib's own font has no room between letters
        if path := font_path():
            font = rl.LoadFontEx(bytes(path), 80, ffi.new("int[]", _GLYPHS), len(_GLYPHS))
            if font.texture.id != self.font.texture.id:
                rl.GenTextureMipmaps(ffi.addressof(font, "texture"))
                rl.SetTextureFilter(font.texture, rl.TEXTURE_FILTER_TRILINEAR)
                self.font, self.spacing = font, 0.0

    @contextmanager
    def over(self, pixels: tuple[int, int, int, int]) -> Iterator[None]:
        """Draw on one rectangle of the window, from its top left corner."""
        _, _, width, height = pixels
        self.scale = min(width / 1100, height / 720)
        self.width, self.height = width / self.scale, height / self.scale
        rl.rlViewport(*pixels)
        rl.rlDisableDepthTest()
        rl.rlMatrixMode(defines.RL_PROJECTION)
        rl.rlLoadIdentity()
        rl.rlOrtho(0, self.width, self.height, 0, 0, 1)
        rl.rlMatrixMode(defines.RL_MODELVIEW)
        rl.rlLoadIdentity()
        yield
        rl.rlDrawRenderBatchActive()

    def kept(self, name: str, stamp: Hashable, draw: Callable[[], object]) -> None:
        """Call `draw` only when `stamp` changes, and otherwise repeat what it drew last.

        Formatting and measuring cost more than drawing, and most figures change slowly.
        """
        stamp = stamp, self.width, self.height
        last_stamp, calls = self._kept.get(name, (None, []))
        if stamp == last_stamp:
            for call, arguments in calls:
                call(*arguments)
        else:
            self._keeping = []
            draw()
            self._kept[name], self._keeping = (stamp, self._keeping), None

    def forget(self) -> None:
        self._kept.clear()

    def close(self) -> None:
        rl.UnloadFont(self.font)  # raylib leaves its own font alone.

    def _draw(self, call: Callable[..., None], *arguments: Any) -> None:
        call(*arguments)
        if self._keeping is not None:
            self._keeping.append((call, arguments))

    def text(
        self, text: str, x: float, y: float, size: float, ink: Ink = WHITE, align: float = LEFT
    ) -> None:
        """Write one line, with its middle at height `y`."""
        if align:
            x -= align * self.measure(text, size)
        line = text.encode(errors="replace")
        self._draw(
            rl.DrawTextEx, self.font, line, (x, y - size / 2), size, size * self.spacing, ink
        )

    def measure(self, text: str, size: float) -> float:
        line = text.encode(errors="replace")
        return rl.MeasureTextEx(self.font, line, size, size * self.spacing).x

    def fit(self, text: str, size: float, width: float) -> str:
        """Cut a line short if it is too wide."""
        while len(text) > 3 and self.measure(text, size) > width:
            text = f"{text[:-4]}..."
        return text

    def wrap(self, text: str, size: float, width: float) -> list[str]:
        lines: list[str] = []
        for word in (part for whole in text.split() for part in self._broken(whole, size, width)):
            if lines and self.measure(f"{lines[-1]} {word}", size) <= width:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return lines

    def _broken(self, word: str, size: float, width: float) -> list[str]:
        """Cut a word that is wider than a line, such as a path, into pieces."""
        if (wide := self.measure(word, size)) <= width:
            return [word]
        letters = max(int(0.92 * len(word) * width / wide), 1)
        return [word[start : start + letters] for start in range(0, len(word), letters)]

    def panel(self, x: float, y: float, width: float, height: float, ink: Ink = PANEL) -> None:
        self._draw(rl.DrawRectangleRounded, (x, y, width, height), 14 / min(width, height), 4, ink)

    def bar(self, x: float, y: float, width: float, height: float, ink: Ink) -> None:
        self._draw(rl.DrawRectangleRec, (x, y, width, height), ink)

    def turned_bar(
        self, x: float, y: float, width: float, height: float, angle_rad: float, ink: Ink
    ) -> None:
        """Draw it about its middle, turned anticlockwise."""
        middle, turn_deg = (width / 2, height / 2), -math.degrees(angle_rad)
        self._draw(rl.DrawRectanglePro, (x, y, width, height), middle, turn_deg, ink)

    def arc(self, x: float, y: float, radius: float, middle_deg: float, ink: Ink) -> None:
        """Draw a sixth of a ring, about a bearing that runs clockwise from the right."""
        span_deg = middle_deg - 30, middle_deg + 30
        self._draw(rl.DrawRing, (x, y), radius - 7, radius, *span_deg, 8, ink)

    def outline(
        self, x: float, y: float, width: float, height: float, thickness: float, ink: Ink
    ) -> None:
        self._draw(rl.DrawRectangleLinesEx, (x, y, width, height), thickness, ink)

    def dot(self, x: float, y: float, radius: float, ink: Ink, sides: int = 14) -> None:
        self._draw(rl.DrawPoly, (x, y), sides, radius, 0, ink)

    def strip(self, corners: NDArray[np.float32], x: float, y: float, ink: Ink) -> None:
        """Fill a triangle strip, moved by x and y."""
        moved = corners + np.array([x, y], np.float32)
        pointer: Any = ffi.from_buffer("Vector2[]", moved.data)
        self._draw(rl.DrawTriangleStrip, pointer, len(moved), ink)
