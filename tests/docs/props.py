"""The files that a page takes its reader to have, made when a command first names one."""

import re
import shutil

from tests.command import ROOT
from tests.docs.stand_ins import QUICK_CHECKS
from tests.rig.net.virtual import PADDOCK
from tests.rig.scripting import fmu
from tests.sim.track import test_gps, test_opendrive
from tests.sim.track.files import ellipse, table

# As if on another computer, so that they leave no record here.
LAPS = f"XDG_DATA_HOME=~/elsewhere rig drive --fast --track {PADDOCK}"
LOT = f"seq 2 | rig cert station --emulate gear {QUICK_CHECKS} --out"
PROFILES = "~/.config/rig/profiles"


def gpx():
    lap = test_gps.points(*test_gps.degrees(*ellipse()))
    return test_gps.gpx(lap, lap)


def survey():
    x_m, y_m = ellipse()
    return table("easting,northing,left,right", x_m + 512_000, y_m + 5_400_000, 5.5, 5.5)


def town(home):
    roads = (test_opendrive.road(name=name) for name in ("1", "12"))
    test_opendrive.xodr(home, *roads).rename(home / "town.xodr")


def bicycle(home):
    fmu.build(home, 3)
    shutil.copy(ROOT / "tests/rig/scripting/samples/fmu-map-v1.toml", home / "bicycle.toml")


def text(name, make):
    return lambda home: (home / name).write_text(make())


# By the file's name: a command that makes it, or a function of the home folder.
FILES = {
    "drive.mcap": f"{LAPS} --mode time-trial --laps 2 --log drive.mcap",
    "friend.mcap": f"{LAPS} --car wren --laps 1 --log friend.mcap",
    "race.mcap": f"{LAPS} --mode circuit --rivals 3 --laps 2 --log race.mcap",
    "mine.toml": "rig car show marlin > mine.toml",
    "plan.toml": "rig cert --show-plan > plan.toml",
    "last-firmware/report.json": f"rig cert --emulate gear {QUICK_CHECKS} --out last-firmware",
    "lot": f"{LOT} lot",
    "lot-firmware-1": f"{LOT} lot-firmware-1 --firmware 1",
    "lot-firmware-2": f"{LOT} lot-firmware-2 --firmware 2",
    "./my-racing-game": "printf '#!/bin/sh\\nsleep 1' > my-racing-game; chmod +x my-racing-game",
    "sunday-ride.gpx": text("sunday-ride.gpx", gpx),
    "laps.gpx": text("laps.gpx", gpx),
    "survey.csv": text("survey.csv", survey),
    "town.xodr": town,
    "bicycle.fmu": bicycle,
}
MADE = r"(--log|--out|--invite|>) \S+"


def provide(reader, line):
    for word in re.split(r"[ '#]", re.sub(MADE, "", line)):
        if (make := FILES.get(word)) and not (reader.home / word).exists():
            make(reader.home) if callable(make) else reader.run(make)
    if named := re.search(r"rig drive.* --(?:profile|second-player) (rally|guest)", line):
        reader.run(f"mkdir -p {PROFILES}; echo 'version = 2' > {PROFILES}/{named[1]}.toml")
