import json

from rig.bench.figure import Figure, report
from tests.command import run_rig


def test_the_log_benchmark_gives_each_figure_with_its_method():
    result = json.loads(run_rig("bench", "log", "--hours", 0.05, "--json").stdout)

    figures = {figure["name"]: figure for figure in result["figures"]}
    assert 0.5 < figures["size"]["value"] < 5.0
    assert figures["recorder_memory"]["value"] > 10.0
    assert "3 minutes" in figures["open_time"]["method"]


def test_a_figure_over_its_limit_fails(capsys):
    assert report([Figure("size", 6.0, "MB", 5.0, "weighed")], as_json=False) == 1
    assert "OVER" in capsys.readouterr().out
