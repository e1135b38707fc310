"""The rows for the weather and the time of day."""

from collections.abc import Callable

from rig.menu.pages import Item, beside, title
from rig.racing.drive_request import DriveRequest
from sim.options import DEFAULT_WEATHER
from sim.sky import USUAL_SPELL_MINUTES, USUAL_TIME_H, read_forecast, read_time_of_day
from sim.tables import WEATHER

_SPELLS_MINUTES = (1, 2, 3, 5, 10, 15, 20, 30, 45, 60)
_TIME_SCALES = (0, 1, 2, 5, 10, 20, 30, 60)
_STEP_MINUTES = 30
_STAYS = "stays"


def condition_items(request: DriveRequest, change: Callable[..., None]) -> list[Item]:
    """`change` takes the request's fields by name."""
    start_h = USUAL_TIME_H if request.time_of_day is None else read_time_of_day(request.time_of_day)
    scale = 1.0 if request.time_scale is None else request.time_scale
    minutes = round(60 * start_h)

    def step_time(way: int) -> None:
        change(time_of_day=_clock(way * (way * minutes // _STEP_MINUTES + 1) * _STEP_MINUTES))

    def step_scale(way: int) -> None:
        change(time_scale=float(beside(_TIME_SCALES, scale, way)))

    pace = {0.0: "Stopped", 1.0: "Real time"}.get(scale, f"{scale:g} times")
    return [
        *_weather_items(request.weather or DEFAULT_WEATHER, change),
        Item("Time of day", _clock(minutes), "The sun sets at about seven.", step_time),
        Item("Time passes", pace, "How quickly the day goes by.", step_scale),
    ]


def _weather_items(forecast: str, change: Callable[..., None]) -> list[Item]:
    """A longer forecast from the command line stands until one of these rows is changed."""
    first, changes = read_forecast(forecast)
    later = changes[0].weather if changes else _STAYS
    minutes = changes[0].at_s / 60 if changes else USUAL_SPELL_MINUTES

    def put(first: str, later: str, minutes: float) -> None:
        change(weather=first if later == _STAYS else f"{first}:{minutes:g},{later}")

    def step_later(way: int) -> None:
        put(
            first,
            beside([_STAYS, *(name for name in WEATHER if name != first)], later, way),
            minutes,
        )

    items = [
        Item(
            "Weather",
            title(first),
            step=lambda way: put(beside([*WEATHER], first, way), later, minutes),
        ),
        Item(
            "Later",
            ", ".join(title(each.weather) for each in changes) or "The same",
            "The weather can change during the drive.",
            step_later,
        ),
        Item(
            "It changes after",
            f"{minutes:g} min",
            step=lambda way: put(first, later, beside(_SPELLS_MINUTES, minutes, way)),
        ),
    ]
    return items if changes else items[:2]


def _clock(minutes: int) -> str:
    return f"{minutes // 60 % 24:02d}:{minutes % 60:02d}"
