"""How each TOML or Python example is put to use, and what is left to other tests."""

from typing import NamedTuple

TRACK = "tests/sim/samples/track-2.toml"
CAR = "tests/sim/samples/car-2.toml"
PLAN = "tests/calibration/samples/plan-1.toml"
DRIVE = "rig drive --fast --seconds 2"
CERT = "rig cert --emulate direct --only direction"


class Use(NamedTuple):
    """The example is saved as `file`. Without a `command`, one on the page must name that file."""

    file: str
    command: str = ""
    added_to: str = ""  # the whole file of which it is a part


# By page and first words. A Python example that is not here is run as a script.
USES = {
    ("arenas.md", "version"): Use("yard.toml", f"{DRIVE} --mode soccer --track yard.toml"),
    ("arenas.md", "ramps"): Use("stunts.toml", f"{DRIVE} --track stunts.toml", TRACK),
    ("bridge.md", "# ~/.config"): Use(
        ".config/rig/games/my-racing-game.toml",
        "rig bridge --json -- ./my-racing-game | grep '\"range_deg\": 540'",
    ),
    ("cars.md", "version"): Use("tune.toml", f"{DRIVE} --tune tune.toml"),
    ("cert-instruments.md", "[sensors"): Use("plan.toml", f"{CERT} --plan plan.toml", PLAN),
    ("cert.md", "version"): Use("mine.toml", f"{CERT} --plan mine.toml"),
    ("controllers.md", "from"): Use("limiter.py"),
    ("devices.md", "version = 1\nmaker"): Use(".config/rig/devices/acme.toml"),
    ("devices.md", "version = 1\nname"): Use("plan.toml", f"{CERT} --plan plan.toml"),
    ("guides/your-own-code.md", "import rig\n\n\ndef"): Use("nudge.py"),
    ("menus.md", "version"): Use(".config/rig/seat.toml", "rig drive"),
    ("modes.md", "version"): Use("brawl.toml", f"{DRIVE} --mode brawl.toml"),
    ("online.md", "version"): Use("rotation.toml", "rig serve --rotation rotation.toml"),
    ("other-vehicles.md", "for_kinds"): Use(
        "sky.toml", f"{DRIVE} --car wraith --track sky.toml", TRACK
    ),
    ("outside-vehicles.md", "import"): Use("cart.py", f"{DRIVE} --vehicle cart.py --track pad"),
    ("outside-vehicles.md", "version"): Use(
        "bicycle.toml", f"{DRIVE} --vehicle bicycle.fmu --track pad"
    ),
    ("production-line.md", "version = 1"): Use("acme.toml"),
    ("production-line.md", "import"): Use("checks.py"),
    ("production-line.md", "version = 2"): Use("plan.toml"),
    ("profiles.md", "version"): Use("little.toml", f"{DRIVE} --emulate belt --profile little.toml"),
    ("racing.md", "version"): Use("club.toml"),
    ("tracks.md", "version"): Use("paddock.toml"),
    ("tyres.md", "compound"): Use("car.toml", f"{DRIVE} --car car.toml", CAR),
    ("tyres.md", "[front.tyre"): Use("terms.toml", f"{DRIVE} --car terms.toml", CAR),
}
# Commands that are meant to fail, or that judge this computer.
EXIT_CODES = {
    "--fault laggy": (1,),
    "--only coast": (1,),  # The plan requires other checks too.
    "--tyres slick-soft --class D": (1,),
    "rig calibrate --serial": (1, 130),  # It is interrupted.
    "rig doctor": (0, 1),
    "rig bench": (0, 1),
}
FRAGMENTS = "tests/docs/test_fragments.py::"
# By page and first words: the test that runs it. These are parts of rig's own source.
RUN_ELSEWHERE = {
    ("cert.md", "class CoastLimits"): f"{FRAGMENTS}test_a_new_check",
    ("channels.md", "from rig.protocol"): f"{FRAGMENTS}test_a_new_consumer",
    ("menus.md", "Item("): f"{FRAGMENTS}test_a_new_menu_page",
    ("racing.md", "from sim.compiler"): f"{FRAGMENTS}test_a_new_rule",
    ("lab.md", "def test"): "tests/lab/test_commands.py::test_the_manuals_example_runs",
}
RAW_HID = "tests/lab/test_raw_hid_commands.py::"
# Commands that need a real kernel, and the lab's test that runs each.
RUN_IN_THE_LAB = {
    "rig monitor --transport hidraw": f"{RAW_HID}test_the_monitor_shows_the_button",
    "rig calibrate --raw-hid 1209:0001": f"{RAW_HID}test_calibration_binds_the_button",
}
