import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from rig.cli.main import app
from tests.command import environment, run_rig


def test_the_command_line_loads_no_solver_and_no_table_before_it_needs_one():
    code = "import sys, rig.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], env=environment(), text=True)
    assert not {"numpy", "sim.spec", "rich.table"} & set(loaded.split())


@pytest.mark.parametrize(
    ("command", "left_over"), [((), []), (("drive",), ["-h,"])], ids=["rig", "drive"]
)
def test_help_has_everything_under_a_heading_of_its_purpose(command, left_over):
    _, _, other = run_rig(*command, "--help").stdout.partition("\nOther:\n")
    assert [line.split()[0] for line in other.splitlines() if line[2] != " "] == left_over


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("rig cal", ["calibrate"]),
        ("rig drive --max", ["--max-torque-nm"]),
        ("rig drive --car wr", ["wraith", "wren"]),
        ("rig car test wre", ["wren"]),
        ("rig serve --weather s", ["storm", "snow"]),
        ("rig drive --handling sim", ["simcade", "simulation"]),
        ("rig drive --tune sto", ["stock"]),
        ("rig car tune wren low", ["lowered"]),
        ("rig drive --gearbox h", ["h-pattern"]),
        ("rig drive --second-player k", ["keys"]),
        ("rig cert --fault lag", ["laggy"]),
    ],
)
def test_bash_completes_commands_options_and_names(typed, offered):
    script = 'eval "$(_RIG_COMPLETE=source_bash rig)"; COMP_WORDS=($1); '
    script += 'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _rig_completion rig; echo "${COMPREPLY[@]}"'
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    said = subprocess.check_output(["bash", "-c", script, "-", typed], env=environment(PATH=path))
    assert said.decode().split() == offered


def usages(command, path):
    context = command.context_class(command, info_name=path)
    yield command.get_usage(context)
    for name, each in getattr(command, "commands", {}).items():
        yield from usages(each, f"{path} {name}")


def test_no_usage_line_doubles_its_brackets():
    lines = list(usages(get_command(app), "rig"))
    assert "Usage: rig logs repair" in "".join(lines)
    assert [line for line in lines if "[[" in line] == []
