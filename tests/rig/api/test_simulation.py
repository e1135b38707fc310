"""`rig.Simulation`, as a script uses it."""

import pickle
import re
import subprocess
import sys
from pathlib import Path

import pandas
import pyarrow.parquet
import pytest

import rig
from tests.command import run_rig

ROOT = Path(__file__).parents[3]


def test_the_package_exports_its_names_and_imports_none_of_them_early():
    code = "import sys, rig; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()

    assert not {"numpy", "numba", "sim"} & set(loaded)
    assert [getattr(rig, name).__name__ for name in rig.__all__] == rig.__all__
    assert {"Controls", "Simulation", "open_log"} <= set(rig.__all__)  # as first released
    assert all(getattr(rig, name).__doc__ for name in rig.__all__)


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


def drive_on(simulation, frames=90):
    return [dict(simulation.step(simulation.autopilot())) for _ in range(frames)][-1]


def test_the_autopilot_repeats_its_run_after_a_restore_and_in_a_pickled_copy():
    simulation = rig.Simulation(car="wren", tune={"brake_bias": 0.6})
    drive_on(simulation, 600)
    snapshot, copy = simulation.snapshot(), pickle.loads(pickle.dumps(simulation))
    first = drive_on(simulation, 600)
    simulation.restore(snapshot)

    assert drive_on(simulation, 600) == first == drive_on(copy, 600)


@pytest.mark.parametrize("other", [{"car": "wren"}, {"track": "oval"}, {"weather": "rain"}])
def test_anothers_snapshot_is_refused(other):
    with pytest.raises(ValueError, match="of another car, track"):
        rig.Simulation().restore(rig.Simulation(**other).snapshot())


def test_place_sets_the_heading_and_each_speed():
    simulation = rig.Simulation(track="pad")
    simulation.place(100, 0, 25)
    along_rad = simulation.state.yaw_rad
    simulation.place(100, 3, 20, heading_rad=0.4, yaw_rate_rad_s=0.5, side_speed_mps=-2.0)
    state = simulation.step()

    assert state.yaw_rad - along_rad == pytest.approx(0.4 + 0.5 / 60, abs=0.005)
    assert state.velocity_mps[:2] == pytest.approx([20.0, -2.0], abs=0.15)
    assert state.yaw_rate_rad_s == pytest.approx(0.5, abs=0.05)
    assert state.offset_m == pytest.approx(3.1, abs=0.1)


def test_a_tyre_key_in_a_tune_changes_the_grip_on_the_pad():
    def cornering_mps2(**tune):
        simulation = rig.Simulation(track="pad", tune=tune)
        simulation.place(0.0, speed_mps=20.0)
        state = [simulation.step(rig.Controls(3.0, 0.15)) for _ in range(90)][-1]
        assert state.wheels_off == 0
        return state.speed_mps * state.yaw_rate_rad_s

    low = cornering_mps2(**{"front_tyre.side_peak": 0.4})
    high = cornering_mps2(front_tyre={"side_peak": 0.6})
    assert high / low == pytest.approx(1.5, rel=0.15)


@pytest.mark.parametrize(
    ("call", "error", "said"),
    [
        (lambda: rig.Simulation().place(1e6), ValueError, r"station_m is 1e\+06. Here it takes"),
        (lambda: rig.Simulation().place(0, 500), ValueError, "offset_m is 500"),
        (lambda: rig.Simulation().place("100"), TypeError, "Give a number"),
        (lambda: rig.Simulation(car={"mass_kg": 900}), ValueError, "not as a dict"),
        (lambda: rig.Simulation(tune={"front_tyre.gripp": 1}), ValueError, "gripp"),
        (lambda: rig.Simulation().step({"throttle": 1}), TypeError, "Give a rig.Controls"),
        (lambda: rig.Assist(float("nan")), ValueError, "Give a finite number"),
        (lambda: rig.Assist(controls={"brake": 1}), TypeError, "Give a rig.Controls"),
        (lambda: rig.make_env(frames_per_step=0), ValueError, "1 to 60"),
    ],
)
def test_a_wrong_argument_gives_its_true_cause(call, error, said):
    with pytest.raises(error, match=said):
        call()


def test_a_simulations_log_holds_each_step_and_verifies(tmp_path):
    path = tmp_path / "run.mcap"
    with rig.Simulation(track="oval", weather="damp", log=path, meta={"trial": "3"}) as simulation:
        drive_on(simulation, 60)
        simulation.place(300.0, speed_mps=20.0)
        simulation.mark("placed")
        last = drive_on(simulation, 60)
    log = rig.open_log(path)

    assert len(log) == 120 and log["speed_mps"][-1] == last["speed_mps"]
    assert log.markers == [(pytest.approx(61 / 60), "placed")]
    assert run_rig("replay", path, "--verify").returncode == 0

    table = log.to_pandas()
    pandas.testing.assert_frame_equal(pandas.DataFrame(log), table.drop(columns="marker"))
    assert table["speed_mps"].tolist() == log["speed_mps"].tolist()
    assert table["tyre_load_n_fl"].tolist() == log["tyre_load_n"][:, 0].tolist()
    assert table.marker[60] == "placed" and table.attrs["meta"] == {"trial": "3"}

    assert run_rig("export", path, path.with_suffix(".parquet")).returncode == 0
    about = pyarrow.parquet.read_schema(path.with_suffix(".parquet")).metadata
    assert (about[b"weather"], about[b"seed"]) == (b"damp", b"1337")
    assert (about[b"car"], about[b"track"]) == (b"Marlin GT", b"Kestrel Speedway")
