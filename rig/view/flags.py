"""The marshals' flag, with a word for what it asks of the driver."""

from rig.view.canvas import BLACK, BLUE, CENTRE, GREEN, WHITE, Canvas, Ink

YELLOW: Ink = (255, 225, 0, 255)
WIDTH = 88
_HEIGHT, _SQUARE = 55, 11
_FLAGS = {
    "green": (GREEN, "CLEAR"),
    "yellow": (YELLOW, "DANGER"),
    "blue": (BLUE, "LET IT BY"),
    "white": (WHITE, "LAST LAP"),
    "chequered": (WHITE, "FINISH"),
}


def draw_flag(canvas: Canvas, flag: str, left: float, top: float) -> None:
    if flag not in _FLAGS:
        return
    ink, meaning = _FLAGS[flag]
    canvas.panel(left - 4, top - 4, WIDTH + 8, _HEIGHT + 28)
    canvas.bar(left, top, WIDTH, _HEIGHT, ink)
    for row in range(_HEIGHT // _SQUARE) if flag == "chequered" else ():
        for column in range(row % 2, WIDTH // _SQUARE, 2):
            canvas.bar(left + column * _SQUARE, top + row * _SQUARE, _SQUARE, _SQUARE, BLACK)
    canvas.text(meaning, left + WIDTH / 2, top + _HEIGHT + 12, 16, WHITE, CENTRE)
