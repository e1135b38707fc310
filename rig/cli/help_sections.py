"""Help that lists commands, and a drive's options, under headings that say what they are for."""

from typing import Any

from typer.core import TyperCommand, TyperGroup

COMMANDS = {
    "Drive and race": "drive serve modes records ladder receipt car",
    "Set up a rig": "devices calibrate profile monitor doctor udev",
    "Use it with other games": "bridge",
    "Look at a past drive": "logs replay export",
    "Test a wheel, or this computer": "cert bench",
}
DRIVE_OPTIONS = {
    "What to drive": "car track reverse tune handling assists gearbox manual-clutch",
    "Conditions": "weather time-of-day time-scale seed",
    "Racing": "mode rivals rival-car skill grid practice qualifying start ghost with",
    "With other people": "second-player second-car join name spectate",
    "The motor": "arm max-torque-nm peak-torque-nm",
    "The rig": "profile range-deg base-setting base-protocol transport emulate",
    "Your own code": "controller vehicle hands-off",
    "Running and logging": "laps seconds autopilot fast log meta json",
    "The view": "no-view window fullscreen camera fov-deg screen-inches distance-cm triple "
    "side-angle-deg bezel-mm detail units no-mirror no-hud no-rim racing-line",
    "Sound and shakers": "no-audio no-spotter audio-device volume audio-latency-ms shaker-device "
    "shaker-channel shaker-volume",
    "Dashboards and motion": "output outgauge-id outsim-id dash dash-line dash-baud dash-hz",
}
OTHER = "Other"


def _write(formatter: Any, sections: dict[str, str], rows: dict[str, tuple[str, str]]) -> None:
    left = dict(rows)
    for title, names in {**sections, OTHER: " ".join(rows)}.items():
        if listed := [left.pop(name) for name in names.split() if name in left]:
            with formatter.section(title):
                formatter.write_dl(listed)


class CommandsByPurpose(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows = {name: (name, each.get_short_help_str(200)) for name, each in self.commands.items()}
        _write(formatter, COMMANDS, rows)


class DriveOptionsByPurpose(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows = {
            max(option.opts, key=len).removeprefix("--"): row
            for option in self.get_params(ctx)
            if (row := option.get_help_record(ctx))
        }
        _write(formatter, DRIVE_OPTIONS, rows)
