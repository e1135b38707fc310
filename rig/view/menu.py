"""Draws a menu's page over the dimmed scene."""

import numpy as np

from rig.protocol.menu_page import Page, Preview, Row
from rig.view.canvas import AMBER, BLACK, CENTRE, FAINT, GREY, RIGHT, WHITE, Canvas, Ink
from rig.view.hud import MARGIN

Box = tuple[float, float, float, float]  # left, top, width, height

WIDTH = 470
_VEIL: Ink = (6, 8, 12, 110)
_GROUND: Ink = (10, 13, 20, 235)
_ROW_HEIGHT = 34
_FIRST_ROW_Y, _NOTE_HEIGHT = 102, 136
_LEFT, _RIGHT = 2 * MARGIN + 8, WIDTH - 8
_SIDE_LEFT, _SIDE_TOP, _SIDE_WIDTH = MARGIN + WIDTH + 16, 94, 580
_PICTURE: Box = (_SIDE_LEFT + 10, _SIDE_TOP + 56, _SIDE_WIDTH - 20, 330)
_COLUMNS = ((44, RIGHT, 40), (60, 0.0, 170), (350, RIGHT, 125), (476, RIGHT, 120), (564, RIGHT, 80))
_KEY_HINT = "Arrows move and change · Enter chooses · Esc goes back"
_WHEEL_HINT = "Paddles move · rim changes · throttle chooses · brake goes back"


def draw_menu(canvas: Canvas, page: Page) -> None:
    """A car's preview leaves room at `picture_pixels` for the showroom."""
    if not page.shows_scene:
        canvas.bar(0, 0, canvas.width, canvas.height, _VEIL)
    ground = (*_GROUND[:3], 205) if page.shows_scene else _GROUND
    canvas.panel(MARGIN, MARGIN, WIDTH, canvas.height - 2 * MARGIN, ground)
    size = 40 if canvas.measure(page.title, 40) < _RIGHT - _LEFT else 28
    canvas.text(canvas.fit(page.title, size, _RIGHT - _LEFT), _LEFT, 52, size)
    bottom = canvas.height - MARGIN
    _rows(canvas, page, bottom - _NOTE_HEIGHT)
    canvas.bar(_LEFT, bottom - _NOTE_HEIGHT, _RIGHT - _LEFT, 2, FAINT)
    lines, size = canvas.wrap(page.note, 17, _RIGHT - _LEFT), 17
    if len(lines) > 4:
        lines, size = canvas.wrap(page.note, 12, _RIGHT - _LEFT)[:6], 12
    for index, line in enumerate(lines):
        y = bottom - 120 + (size + 2) * index
        canvas.text(line, _LEFT, y, size, AMBER if page.warning else WHITE)
    for index, hint in enumerate((_KEY_HINT, _WHEEL_HINT)[: 1 + page.wheel]):
        canvas.text(hint, _LEFT, bottom - 16 - 18 * index, 14, GREY)
    top: float = _SIDE_TOP
    if page.results:
        top = _results(canvas, page) + 8
    elif page.preview:
        top = _preview(canvas, page.preview) + 8
    if lines := canvas.wrap(page.verdict, 18, _SIDE_WIDTH - 32)[:4]:
        canvas.panel(_SIDE_LEFT, top, _SIDE_WIDTH, 22 * len(lines) + 18, _GROUND)
        for index, line in enumerate(lines):
            canvas.text(line, _SIDE_LEFT + 16, top + 20 + 22 * index, 18, AMBER)


def picture_pixels(canvas: Canvas, pane: tuple[int, int, int, int]) -> tuple[int, int, int, int]:
    left, top, width, height = (round(each * canvas.scale) for each in _PICTURE)
    return pane[0] + left, pane[1] + pane[3] - top - height, width, height


def _rows(canvas: Canvas, page: Page, bottom: float) -> None:
    """A page that is too long scrolls, with the cursor kept near its middle."""
    room, count = int((bottom - _FIRST_ROW_Y - 16) // _ROW_HEIGHT) + 1, len(page.rows)
    first = max(min(page.cursor - room // 2, count - room), 0)
    for index, row in enumerate(page.rows[first : first + room]):
        _row(canvas, row, _FIRST_ROW_Y + _ROW_HEIGHT * index, first + index == page.cursor)
    if count > room:
        x, top, height = MARGIN + WIDTH - 7, _FIRST_ROW_Y - 16, room * _ROW_HEIGHT
        canvas.bar(x, top, 3, height, FAINT)
        canvas.bar(x, top + height * first / count, 3, height * room / count, WHITE)


def _row(canvas: Canvas, row: Row, y: float, chosen: bool) -> None:
    if chosen:
        canvas.panel(MARGIN + 10, y - 16, WIDTH - 20, 32, WHITE)
    ink = BLACK if chosen else WHITE
    value_ink = AMBER if row.marked and not chosen else ink
    if row.opens or not row.value:
        room = _RIGHT - _LEFT - 30 - canvas.measure(row.value, 18)
        canvas.text(canvas.fit(row.label, 22, room), _LEFT, y, 22, ink)
        canvas.text(row.value, _RIGHT - 22, y, 18, value_ink, RIGHT)
        canvas.text("»" * row.opens, _RIGHT, y, 22, ink if chosen else GREY, RIGHT)
        return
    left = max(_RIGHT - 270, _LEFT + canvas.measure(row.label, 22) + 12)
    canvas.text(row.label, _LEFT, y, 22, ink if chosen else GREY)
    value = canvas.fit(row.value, 22, _RIGHT - left - 36)
    middle = min(_RIGHT - 110, _RIGHT - 18 - canvas.measure(value, 22) / 2)
    middle = max(middle, left + 18 + canvas.measure(value, 22) / 2)
    canvas.text(value, middle, y, 22, value_ink, CENTRE)
    if chosen:
        canvas.text("<", max(left, min(2 * middle - _RIGHT, _RIGHT - 220)), y, 22, ink)
        canvas.text(">", _RIGHT, y, 22, ink, RIGHT)


def _results(canvas: Canvas, page: Page) -> float:
    """Return where the panel ends."""
    height = 32 * len(page.results) + 16
    canvas.panel(_SIDE_LEFT, _SIDE_TOP, _SIDE_WIDTH, height, _GROUND)
    for index, cells in enumerate(page.results):
        y = _SIDE_TOP + 24 + 32 * index
        size, ink = (21, AMBER if index == page.own_result else WHITE) if index else (16, GREY)
        for cell, (x, align, width) in zip(cells, _COLUMNS, strict=False):
            canvas.text(canvas.fit(cell, size, width), _SIDE_LEFT + x, y, size, ink, align)
    return _SIDE_TOP + height


def _preview(canvas: Canvas, preview: Preview) -> float:
    """Return where the panel ends."""
    facts_top = _PICTURE[1] + (_PICTURE[3] if preview.car or preview.map_m else 0)
    height = facts_top - _SIDE_TOP + 30 * ((len(preview.facts) + 1) // 2) + 14
    canvas.panel(_SIDE_LEFT, _SIDE_TOP, _SIDE_WIDTH, height, _GROUND)
    canvas.text(
        canvas.fit(preview.title, 30, _SIDE_WIDTH - 48), _SIDE_LEFT + 24, _SIDE_TOP + 32, 30
    )
    if preview.map_m:
        _map(canvas, np.array(preview.map_m))
    for index, (name, figure) in enumerate(preview.facts):
        x, y = _SIDE_LEFT + 24 + 282 * (index % 2), facts_top + 16 + 30 * (index // 2)
        canvas.text(name, x, y, 17, GREY)
        figure = canvas.fit(figure, 20, 238 - canvas.measure(name, 17))
        canvas.text(figure, x + 250, y, 20, WHITE, RIGHT)
    return _SIDE_TOP + height


def _map(canvas: Canvas, line_m: np.ndarray) -> None:
    """North is up. The start is marked, and the first stretch from it shows the direction."""
    left, top, width, height = _PICTURE
    low, high = line_m.min(axis=0), line_m.max(axis=0)
    scale = ((width - 60, height - 40) / np.maximum(high - low, 1.0)).min()
    line = (line_m - (low + high) / 2) * (scale, -scale)
    along = np.gradient(line, axis=0)
    across = along[:, ::-1] * (3.5, -3.5) / np.maximum(np.hypot(*along.T), 1e-6)[:, None]
    strip = np.stack([line + across, line - across], 1).reshape(-1, 2).astype(np.float32)
    x, y = left + width / 2, top + height / 2
    canvas.strip(strip, x, y, WHITE)
    canvas.strip(strip[: len(strip) // 40 * 2], x, y, AMBER)
    canvas.dot(x + line[0, 0], y + line[0, 1], 9, AMBER, sides=24)
