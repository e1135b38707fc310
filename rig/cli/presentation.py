"""The options for the window, the sound and live outputs, wherever a drive is shown."""

import re
from typing import TYPE_CHECKING, Annotated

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
)

if TYPE_CHECKING:
    pass

_VIEW, _AUDIO = ViewSettings(), AudioSettings()


@option_group("outputs", choose_outputs)
def choose_presentation(
    no_view: Annotated[bool, Option("--no-view", help="Open no window.")] = False,
    window: Annotated[
        str, Option(metavar="WxH", help="The window's size.")
    ] = f"{_VIEW.width}x{_VIEW.height}",
    fullscreen: Annotated[bool, Option("--fullscreen", help="Fill the screen.")] = False,
    camera: Annotated[Camera, Option(help="The first camera.")] = _VIEW.camera,
    fov_deg: Annotated[float | None, Option(help="Vertical field of view.")] = None,
    screen_inches: Annotated[
        float | None, Option(help="A screen's diagonal, for a true field of view.")
    ] = None,
    distance_cm: Annotated[float | None, Option(help="From the eyes to that screen.")] = None,
    triple: Annotated[bool, Option("--triple", help="Span three screens.")] = False,
    side_angle_deg: Annotated[float | None, Option(help="How far the sides turn in.")] = None,
    bezel_mm: Annotated[float, Option(help="The gap between two pictures.")] = _VIEW.bezel_mm,
    detail: Annotated[Detail, Option(help="Lower is faster.")] = _VIEW.detail,
    units: Annotated[Units, Option(help="For speeds.")] = _VIEW.units,
    no_mirror: Annotated[bool, Option("--no-mirror", help="Draw no mirror.")] = False,
    no_hud: Annotated[
        bool, Option("--no-hud", help="Draw no instruments. The motor's state and messages stay.")
    ] = False,
    no_rim: Annotated[bool, Option("--no-rim", help="Draw no steering wheel.")] = False,
    racing_line: Annotated[bool, Option("--racing-line", help="Draw the racing line.")] = False,
    no_audio: Annotated[bool, Option("--no-audio", help="Make no sound.")] = False,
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
    size = re.fullmatch(r"([0-9]{1,9})\s*x\s*([0-9]{1,9})", window.strip().lower())
    if not size:
        raise UsageError(f"--window takes a size in pixels, such as 1280x720, not {window!r}.")
    try:
        view = ViewSettings(
            width=int(size[1]),
            height=int(size[2]),
            fullscreen=fullscreen,
            camera=camera,
            fov_deg=fov_deg,
            screen_inches=screen_inches,
            distance_cm=distance_cm,
            triple=triple,
            side_angle_deg=side_angle_deg,
            bezel_mm=bezel_mm,
            detail=detail,
            units=units,
            mirror=not no_mirror,
            hud=not no_hud,
            rim=not no_rim,
            racing_line=racing_line,
        )
        audio = AudioSettings(
            audio_device, volume, audio_latency_ms, shaker_device, shaker_channel, shaker_volume
        )
    except ValueError as error:
        raise UsageError(str(error)) from None
    return Presentation(None if no_view else view, None if no_audio else audio, outputs)
