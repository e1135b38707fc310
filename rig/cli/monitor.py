"""`rig monitor`: its options."""

import json
from typing import Annotated

from typer import Argument, Option

from rig.cli.options import InputTransport, Json, between

JSON_SECONDS = 3.0


def monitor(
    device: Annotated[
        str, Argument(metavar="DEVICE", help="Part of a name, a USB id or a node. Default: all.")
    ] = "",
    transport: Annotated[
        InputTransport, Option(help="hidraw shows buttons that evdev drops.")
    ] = InputTransport.EVDEV,
    serial: Annotated[
        list[str] | None,
        Option(metavar="PORT", help="Read home-made controls on this port too. Repeatable."),
    ] = None,
    seconds: Annotated[
        float | None,
        Option(callback=between(0.1, 1e7), help="End after this long; 3 with --json."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Show every raw axis and button, live. It never sends force."""
    from rig.monitor.screen import show
    from rig.monitor.watch import Watch

    seconds = seconds or (JSON_SECONDS if as_json else None)
    watch = Watch(device, transport.value, serial or [])
    show(watch, seconds, quiet=as_json)
    if as_json:
        print(json.dumps({"devices": [trace.as_object() for trace in watch.traces.values()]}))
