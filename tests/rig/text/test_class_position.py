"""Places within a class, in a race of several."""

import json

from tests.command import run_rig


def test_results_give_each_cars_place_in_its_class():
    options = "--mode circuit --rivals 3 --rival-car stiletto --rival-car wren --car wren"
    done = run_rig("drive", "--fast", "--json", "--seconds", 1, *options.split())

    by_place = sorted(json.loads(done.stdout)["results"], key=lambda result: result["position"])
    assert [each["class_position"] for each in by_place] == ["A1", "A2", "B1", "B2"]
    assert [each["car"] for each in by_place] == ["Stiletto V12"] * 2 + ["Wren 1.4T"] * 2
