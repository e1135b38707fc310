"""`rig car design`, `lint` and `customize`, as a user runs them."""

import json

from rig.cars import design_prompts
from rig.log.arrays import open_log
from sim.designer.choices import standard_design
from tests.command import run_rig


def test_a_design_is_saved_customized_and_driven_and_its_log_holds_the_look(tmp_path):
    path, log = tmp_path / "mine.toml", tmp_path / "drive.mcap"
    options = "--chassis compact --engine V8 --drivetrain all --power-kw fit --class e --json"
    made = json.loads(run_rig("car", "design", *options.split(), "--out", path).stdout)
    assert (made["engine"], made["layout"], made["rating"], made["over"]) == ("v8", "all", 575, 0)
    assert "exists" in run_rig("car", "design", "--out", path).stderr

    assert run_rig("car", "customize", path, "livery=flames", "number=7", "--save").returncode == 0
    assert run_rig("drive", "--fast", "--seconds", 1, "--car", path, "--log", log).returncode == 0
    look = open_log(log).world.entries[0].car.look
    assert (look.livery, look.number) == ("flames", 7)

    linted = run_rig("car", "lint", path, "--class", "E", "--tune", "compound=slick-soft")
    assert linted.returncode == 1 and "Tyres: slick-soft in place of sport" in linted.stdout


def test_a_design_over_its_budget_is_not_saved(tmp_path):
    done = run_rig("car", "design", "--class", "F", "--out", tmp_path / "mine.toml")
    assert done.returncode == 1 and "over class F" in done.stdout and not any(tmp_path.iterdir())


def test_the_questions_show_new_figures_after_each_answer_and_survive_bad_ones(monkeypatch, capsys):
    answers = iter(["6", "slick-soft", "what", "power", "1e9", "300", "c", "d", "s", "f", "s"])
    monkeypatch.setattr(design_prompts.typer, "prompt", lambda *_, **__: next(answers))
    design, wanted = design_prompts.ask_for_changes(standard_design("coupe"), "Mine", None)

    said = capsys.readouterr().out
    assert (design.tyres, wanted) == ("slick-soft", "D") and design.power_kw < 298
    assert "takes 119 to 622 kW" in said and "It is over budget" in said
    assert said.count("Rating:") == 7 and "Rating: 605, class D" in said
