"""`rig car sweep`, in one process and on Dask."""

import json
import os
import signal
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from rig.cars.sweep import Results
from tests.command import run_rig, running_rig
from tests.sweeps import ACCEPTANCE
from tests.waiting import wait_until

SIDE = 8 if ACCEPTANCE else 3
SWEEP = ["car", "sweep", "marlin", "--track", "oval"]
GRID = [*SWEEP, f"--vary=front_tyre.side_peak=0.9:1.2:{SIDE}", f"--vary=brake_bias=0.6:0.7:{SIDE}"]


def lines_in(path):
    return len(path.read_text().splitlines()) if path.exists() else 0


def test_an_interrupted_sweep_resumes_and_dask_gives_the_same_though_a_worker_dies(tmp_path):
    alone, shared = tmp_path / "alone.jsonl", tmp_path / "shared.jsonl"
    in_one_process = [*GRID, "--workers", 0, "--results", alone]
    with running_rig(tmp_path, *in_one_process) as running:
        wait_until(lambda: lines_in(alone), 300)
        running.process.send_signal(signal.SIGINT)
        kept = running.finish(code=1)["runs"]
    assert 0 < len(kept) == lines_in(alone) < SIDE**2
    resumed = run_rig(*in_one_process, "--json")
    expected = json.loads(resumed.stdout)
    assert f"{len(kept)} of {SIDE**2} runs are already in" in resumed.stderr
    assert lines_in(alone) == len(expected["runs"]) == SIDE**2
    assert expected["best"]["tune"]["front_tyre.side_peak"] > 0.9
    assert Path(expected["plot"]).read_bytes().startswith(b"\x89PNG")

    two = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**two) as cluster, Client(cluster) as client:
        worker = min(client.run(os.getpid).values())
        options = ["--scheduler", cluster.scheduler_address, "--results", shared]
        with running_rig(tmp_path, *GRID, *options) as running:
            wait_until(lambda: lines_in(shared), 300)
            os.kill(worker, signal.SIGKILL)
            assert lines_in(shared) < SIDE**2 - 2
            assert running.finish()["runs"] == expected["runs"]


def test_by_default_it_runs_on_a_local_cluster_and_prints_a_table():
    ran = run_rig(*SWEEP, "--vary", "front_tyre.side_peak=0,7:1,1:2")
    assert (ran.returncode, ran.stderr) == (0, "")
    rows = [line.split()[0] for line in ran.stdout.splitlines()[2:5]]
    assert rows == ["front_tyre.side_peak", "1.1", "0.7"]
    assert "To drive the best: --tune front_tyre.side_peak=1.1" in ran.stdout


@pytest.mark.parametrize(
    ("vary", "said"),
    [
        ("brake_bias=0.6", "give KEY=FROM:TO:COUNT"),
        ("brake_bias=0.6:7:2", "--vary reaches brake_bias=7"),
        ("brake_bais=0.6:0.7:2", "brake_bias"),
        ("brake_bias=0.6:0.7:1e9", "over 10,000 runs"),
    ],
)
def test_a_bad_grid_is_refused_before_any_run(vary, said):
    ran = run_rig(*SWEEP, "--vary", vary)
    assert ran.returncode == 2 and said in ran.stderr


def test_version_1_results_open_though_their_last_line_was_cut(tmp_path):
    sample = (Path(__file__).parent / "samples" / "sweep-v1.jsonl").read_bytes()
    (tmp_path / "cut.jsonl").write_bytes(sample + sample[:40])
    figures = Results([], tmp_path / "cut.jsonl").figures
    assert list(figures.values()) == [json.loads(line)["figures"] for line in sample.splitlines()]
