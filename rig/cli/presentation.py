"""The options for the window, the sound and live outputs, wherever a drive is shown."""

import re
import sys
from typing import Annotated, Any

from typer import Option

from rig.cli.groups import option_group
from rig.cli.outputs import choose_outputs
from rig.errors import UsageError
from rig.protocol.settings import (
    AudioSettings,
    Camera,
    Detail,
    OutputSettings,
    Presentation,
    Units,
    ViewSettings,
    screen_name,
)

_AUDIO = AudioSettings()


@option_group("outputs", choose_outputs)
def choose_presentation(
    no_view: Annotated[bool, Option("--no-view", help="Open no window.")] = False,
    window: Annotated[
        str | None, Option(metavar="WxH", help="The window's size; 1280x720 at first.")
    ] = None,
    fullscreen: Annotated[bool, Option("--fullscreen", help="Fill the screen.")] = False,
    camera: Annotated[Camera | None, Option(help="The first camera.")] = None,
    fov_deg: Annotated[float | None, Option(help="Vertical field of view.")] = None,
    screen_inches: Annotated[
        float | None, Option(help="A screen's diagonal, for a true field of view.")
    ] = None,
    distance_cm: Annotated[float | None, Option(help="From the eyes to that screen.")] = None,
    triple: Annotated[bool, Option("--triple", help="Span three screens.")] = False,
    side_angle_deg: Annotated[float | None, Option(help="How far the sides turn in.")] = None,
    bezel_mm: Annotated[float | None, Option(help="The gap between two pictures.")] = None,
    detail: Annotated[Detail | None, Option(help="Lower is faster; high at first.")] = None,
    units: Annotated[Units | None, Option(help="For speeds; kmh at first.")] = None,
    no_mirror: Annotated[bool, Option("--no-mirror", help="Draw no mirrors.")] = False,
    no_hud: Annotated[
        bool, Option("--no-hud", help="Draw no instruments. The motor's state and messages stay.")
    ] = False,
    no_rim: Annotated[bool, Option("--no-rim", help="Draw no steering wheel.")] = False,
    racing_line: Annotated[bool, Option("--racing-line", help="Draw the racing line.")] = False,
    no_audio: Annotated[bool, Option("--no-audio", help="Make no sound.")] = False,
    no_spotter: Annotated[bool, Option("--no-spotter", help="Call no cars alongside.")] = False,
    audio_device: Annotated[str, Option(metavar="NAME|NUMBER", help="The sound output.")] = "",
    volume: Annotated[float, Option(help="From 0 to 1.")] = _AUDIO.volume,
    audio_latency_ms: Annotated[
        float, Option(help="Raise it if the sound breaks up.")
    ] = _AUDIO.latency_ms,
    shaker_device: Annotated[
        str, Option(metavar="NAME|NUMBER", help="A second output, for a bass shaker.")
    ] = "",
    shaker_channel: Annotated[
        int, Option(show_default=False, help="Or a channel of the first, 3 to 8.")
    ] = 0,
    shaker_volume: Annotated[float, Option(help="From 0 to 1.")] = _AUDIO.shaker_volume,
    *,
    outputs: OutputSettings | None,
) -> Presentation:
    stated = {
        **_window_size(window),
        "camera": camera,
        "fov_deg": fov_deg,
        "screen_inches": screen_inches,
        "distance_cm": distance_cm,
        "side_angle_deg": side_angle_deg,
        "bezel_mm": bezel_mm,
        "detail": detail,
        "units": units,
    }
    turned_on = {"fullscreen": fullscreen, "triple": triple, "racing_line": racing_line}
    turned_off = {"mirror": no_mirror, "hud": no_hud, "rim": no_rim, "spotter": no_spotter}
    chosen: dict[str, Any] = {name: value for name, value in stated.items() if value is not None}
    chosen |= {name: True for name, is_given in turned_on.items() if is_given}
    chosen |= {name: False for name, is_given in turned_off.items() if is_given}
    if screen_name() and not no_view:
        chosen = _over_the_remembered(chosen)
    spotter = chosen.pop("spotter", True)
    try:
        view = ViewSettings(**chosen)
        audio = AudioSettings(
            audio_device,
            volume,
            audio_latency_ms,
            shaker_device,
            shaker_channel,
            shaker_volume,
            spotter,
        )
    except ValueError as error:
        raise UsageError(str(error)) from None
    return Presentation(None if no_view else view, None if no_audio else audio, outputs)


def _window_size(window: str | None) -> dict[str, int]:
    if window is None:
        return {}
    if not (size := re.fullmatch(r"([0-9]{1,9})\s*x\s*([0-9]{1,9})", window.strip().lower())):
        raise UsageError(f"--window takes a size in pixels, such as 1280x720, not {window!r}.")
    return {"width": int(size[1]), "height": int(size[2])}


def _over_the_remembered(given: dict[str, Any]) -> dict[str, Any]:
    from rig.menu.seat_file import recalled_seat
    from sim.formats.text import FileError

    try:
        return recalled_seat(given)
    except FileError as error:
        print(f"The remembered seat and screens are left out. {error}", file=sys.stderr)
        return given
