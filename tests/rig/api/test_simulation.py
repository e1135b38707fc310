"""`rig.Simulation`, as a script uses it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import rig

ROOT = Path(__file__).parents[3]


def test_the_package_exports_three_names_and_imports_none_of_them_early():
    code = "import sys, rig; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()

    assert not {"numpy", "numba", "sim"} & set(loaded)
    assert [getattr(rig, name).__name__ for name in rig.__all__] == rig.__all__
    assert rig.__all__ == ["CheckContext", "Controls", "Simulation", "open_log"]


def test_a_step_returns_a_state_that_later_steps_leave_alone():
    simulation = rig.Simulation(car="wren", track="oval", weather="rain", tune="stage-1")
    states = [simulation.step(rig.Controls(throttle=1.0, steer_rad=0.8)) for _ in range(120)]

    assert states[0].speed_mps < 0.1 < 4.0 < states[-1]["speed_mps"]
    assert states[-1].time_s == 2.0 and states[-1].column_torque_nm < 0.0
    assert len(dict(states[-1])["tyre_load_n"]) == 4
    with pytest.raises(AttributeError, match="no channel named 'sped'"):
        _ = states[0].sped


def test_a_restored_simulation_repeats_itself():
    simulation = rig.Simulation()
    simulation.place(100.0, speed_mps=30.0)
    start, ends = simulation.snapshot(), []
    for _ in range(2):
        simulation.restore(start)
        ends.append([dict(simulation.step(simulation.autopilot())) for _ in range(60)][-1])

    assert ends[0] == ends[1] and ends[0]["station_m"] > 130


def test_a_state_is_a_mapping_and_options_may_be_numbers_and_paths():
    tune = ROOT / "tests/sim/samples/tune.toml"
    state = rig.Simulation(handling=40, tune=tune, reverse=True).state
    assert list(state) == list(dict(state.items())) and len(state) > 90
    assert abs(state.yaw_rad - rig.Simulation().state.yaw_rad) == pytest.approx(3.14, abs=0.05)


def test_a_bad_name_is_a_value_error():
    with pytest.raises(ValueError, match="no car named 'bus'"):
        rig.Simulation(car="bus")


def test_the_manuals_examples_print_what_it_says(capsys):
    page = (ROOT / "docs" / "python.md").read_text()
    examples = re.findall(r"```python\n(.*?)```\s+```text\n(.*?)```", page, re.DOTALL)
    assert examples
    for code, printed in examples:
        exec(code, {})
        assert capsys.readouterr().out == printed
