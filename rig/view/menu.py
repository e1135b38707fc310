"""Draws a menu's page over the dimmed scene."""

from rig.protocol.menu_page import Page
from rig.view.canvas import AMBER, BLACK, CENTRE, FAINT, GREY, RIGHT, WHITE, Canvas, Ink
from rig.view.hud import MARGIN

WIDTH = 470
_VEIL: Ink = (6, 8, 12, 110)
_GROUND: Ink = (10, 13, 20, 235)
_ROW_HEIGHT = 34
_LEFT, _RIGHT = 2 * MARGIN + 8, WIDTH - 8
_RESULTS_WIDTH = 580
_COLUMNS = ((44, RIGHT), (60, 0.0), (340, RIGHT), (470, RIGHT), (564, RIGHT))
_KEY_HINT = "Arrows move and change · Enter chooses · Esc goes back"
_WHEEL_HINT = "Paddles move · rim changes · throttle chooses · brake goes back"


def draw_menu(canvas: Canvas, page: Page) -> None:
    canvas.bar(0, 0, canvas.width, canvas.height, _VEIL)
    canvas.panel(MARGIN, MARGIN, WIDTH, canvas.height - 2 * MARGIN, _GROUND)
    canvas.text(page.title, _LEFT, 52, 40)
    for index, row in enumerate(page.rows):
        y, chosen = 102 + _ROW_HEIGHT * index, index == page.cursor
        if chosen:
            canvas.panel(MARGIN + 10, y - 16, WIDTH - 20, 32, WHITE)
        ink = BLACK if chosen else WHITE
        canvas.text(row.label, _LEFT, y, 22, GREY if row.value and not chosen else ink)
        canvas.text(canvas.fit(row.value, 22, 230), _RIGHT - 135, y, 22, ink, CENTRE)
        if chosen and row.value:
            canvas.text("<", _RIGHT - 270, y, 22, ink)
            canvas.text(">", _RIGHT, y, 22, ink, RIGHT)
    bottom = canvas.height - MARGIN
    canvas.bar(_LEFT, bottom - 136, _RIGHT - _LEFT, 2, FAINT)
    for index, line in enumerate(canvas.wrap(page.note, 17, _RIGHT - _LEFT)[:4]):
        canvas.text(line, _LEFT, bottom - 119 + 19 * index, 17, AMBER if page.warning else WHITE)
    for index, hint in enumerate((_KEY_HINT, _WHEEL_HINT)[: 1 + page.wheel]):
        canvas.text(hint, _LEFT, bottom - 18 - 19 * index, 14, GREY)
    if page.results:
        _results(canvas, page, MARGIN + WIDTH + 16, 94)


def _results(canvas: Canvas, page: Page, left: float, top: float) -> None:
    canvas.panel(left, top, _RESULTS_WIDTH, 32 * len(page.results) + 16, _GROUND)
    for index, cells in enumerate(page.results):
        y = top + 24 + 32 * index
        size, ink = (21, AMBER if index == page.own_result else WHITE) if index else (16, GREY)
        for cell, (x, align) in zip(cells, _COLUMNS, strict=False):
            canvas.text(canvas.fit(cell, size, 140), left + x, y, size, ink, align)
