"""The options for the live outputs."""

from typing import Annotated

from typer import Option

from rig.errors import UsageError
from rig.protocol.settings import DEFAULT_PORTS, OutputSettings, parse_target

_DEFAULTS = OutputSettings()
Identifier = Annotated[
    int,
    Option(min=0, max=2**31 - 1, metavar="N", help="The ID that the receiver expects, if any."),
]


def choose_outputs(
    output: Annotated[
        list[str] | None,
        Option(
            metavar="FORMAT[=HOST:PORT]",
            help=f"Send live telemetry, by default to this computer: {', '.join(DEFAULT_PORTS)}. "
            "May be repeated.",
        ),
    ] = None,
    outgauge_id: Identifier = 0,
    outsim_id: Identifier = 0,
    dash: Annotated[str, Option(metavar="PORT", help="A serial dash, such as /dev/ttyACM1.")] = "",
    dash_line: Annotated[
        str, Option(metavar="TEMPLATE", help="What to send to the dash.")
    ] = _DEFAULTS.dash_line,
    dash_baud: Annotated[
        int, Option(min=300, max=4_000_000, metavar="N", help="The dash's baud rate.")
    ] = _DEFAULTS.dash_baud,
    dash_hz: Annotated[
        int, Option(min=1, max=60, metavar="N", help="Lines a second.")
    ] = _DEFAULTS.dash_hz,
) -> OutputSettings | None:
    try:
        targets = tuple(dict.fromkeys(map(parse_target, output or ())))
        if dash:
            from rig.telemetry.template import Template

            Template(dash_line)
        elif dash_line != _DEFAULTS.dash_line:
            raise ValueError("--dash-line needs a port to send to. Name one with --dash.")
    except ValueError as error:
        raise UsageError(str(error)) from None
    settings = OutputSettings(targets, outgauge_id, outsim_id, dash, dash_line, dash_baud, dash_hz)
    return settings if targets or dash else None
