"""A scoring rule is one new file and one line of the table."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
TOP_SPEED = """
from sim.channels import Channel
from sim.compiler.kernel import kernel
from sim.race.scoring import Rule, by_score
from sim.race.state import Racer


class Speeder(Racer):
    fastest_mps: float


@kernel
def keep_score(course, body, racer):
    racer.fastest_mps = max(racer.fastest_mps, body.speed_mps)
    racer.score = racer.fastest_mps


@kernel
def report(racers, racer, row):
    row.fastest_mps = racer.fastest_mps


RULE = Rule(
    "m/s", ("best-time",), by_score, state=Speeder, keep_score=keep_score, report=report,
    channels=(Channel("fastest_mps", "f8", "m/s", "highest speed so far"),),
)
"""
RACE = """
import json
from rig.protocol.frame import layout_of
from rig.text.standings import format_score
from sim.world import World
from tests.sim.driving import car
from tests.sim.race.fields import autopilot, race_spec

spec = race_spec("fastest.toml", rivals=2, rival_cars=[car("mule"), car("stiletto")], laps=1)
world, speeds = World(spec), []
autopilot(world, watch=lambda: speeds.append(world.cars[["speed_mps", "race_status"]].tolist()))
again = World(spec)
again.restore(world.snapshot())
print(json.dumps({
    "fastest": [max(row[n][0] for row in speeds if row[n][1] == 0) for n in range(3)],
    "scores": world.cars["score"].tolist(),
    "in_frame": layout_of(spec).blank()._replace(rows=world.cars).rule["fastest_mps"].tolist(),
    "positions": world.cars["position"].tolist(),
    "restored": again.race.racers.fastest_mps.tolist(),
    "hud": spec.race.mode.hud_items,
    "text": format_score("top-speed", 10.0),
}))
"""


def test_a_rule_added_to_a_copy_of_the_source_is_raced(tmp_path):
    shutil.copytree(ROOT / "sim", tmp_path / "sim")
    rules = tmp_path / "sim" / "race" / "rules"
    (rules / "top_speed.py").write_text(TOP_SPEED)
    table = (rules / "table.py").read_text()
    (rules / "table.py").write_text(table.replace("NAMES = (\n", 'NAMES = (\n    "top-speed",\n'))
    circuit = (ROOT / "sim" / "data" / "modes" / "circuit.toml").read_text()
    (tmp_path / "fastest.toml").write_text(circuit.replace("finish-order", "top-speed"))

    done = subprocess.run(
        [sys.executable, "-c", RACE],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    race = json.loads(done.stdout)
    assert race["restored"] == race["scores"] == pytest.approx(race["fastest"], abs=0.2)
    assert race["in_frame"] == race["restored"]
    ranked = sorted(race["scores"], reverse=True)
    assert race["positions"] == [1 + ranked.index(score) for score in race["scores"]]
    assert "best-time" in race["hud"] and race["text"] == "36.0 km/h"
