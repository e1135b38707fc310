import subprocess
import sys

from tests.command import environment


def test_the_command_line_loads_no_solver_and_no_table_before_it_needs_one():
    code = "import sys, rig.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], env=environment(), text=True)
    assert not {"numpy", "sim.spec", "rich.table"} & set(loaded.split())
