"""The package works when installed outside the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tomllib

import pytest

from tests.command import ROOT, environment
from tests.docs.manual import example
from tests.rig.loop.test_command import TWO_LAPS
from tests.sweeps import ACCEPTANCE, thorough

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def attempt(*command, cwd, **extra):
    clean = {name: value for name, value in environment(**extra).items() if name != "PYTHONPATH"}
    return subprocess.run(
        command, cwd=cwd, env=clean, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )


def run(*command, cwd):
    done = attempt(*command, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


def copied_source(folder):
    source = folder / "source"
    for package in PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
        left_out = shutil.ignore_patterns("__pycache__", *["built"] * ACCEPTANCE)
        shutil.copytree(ROOT / package, source / package, ignore=left_out)
    for name in ("pyproject.toml", "README.md", ".gitignore", "hatch_build.py"):
        shutil.copy(ROOT / name, source)
    return source


def built_wheel(source, python=sys.executable):
    isolation = [] if ACCEPTANCE else ["--no-build-isolation"]
    run(
        python,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        *isolation,
        "--wheel-dir",
        "dist",
        ".",
        cwd=source,
    )
    return str(next(source.glob("dist/*.whl")))


def git_url(source):
    git = ["git", "-c", "user.name=rig", "-c", "user.email=rig@example.invalid"]
    built = [] if ACCEPTANCE else [["add", "--force", "drivers"]]  # to spare the compiler's minute
    for words in (["init"], ["add", "."], *built, ["commit", "--no-gpg-sign", "-m", "A copy"]):
        run(*git, *words, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("origin", [built_wheel, git_url])
def test_an_installed_copy_drives_two_laps(origin, tmp_path):
    source, venv = copied_source(tmp_path), tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv, cwd=tmp_path)
    install = [sys.executable, "-m", "pip", "--python", venv, "install", origin(source)]
    if not ACCEPTANCE:  # Borrow the dependencies rather than download them again.
        site = next(venv.glob("lib/*/site-packages"))
        (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        install += ["--no-deps", "--no-build-isolation", "--ignore-installed"]
    run(*install, cwd=tmp_path)
    shutil.rmtree(source)

    summary = json.loads(run(venv / "bin/rig", *TWO_LAPS, cwd=tmp_path))
    assert [lap["valid"] for lap in summary["laps"]] == [True, True]
    script = "import rig, sys; print(rig.__file__, len(rig.open_log(sys.argv[1])['x_m']))"
    where, rows = run(venv / "bin/python", "-c", script, summary["log"], cwd=tmp_path).split()
    assert where.startswith(str(venv))
    assert int(rows) == summary["frames"]
    script = "from drivers.safety import gate; print(gate.__file__)"
    assert run(venv / "bin/python", "-c", script, cwd=tmp_path).endswith(".so\n")


@thorough
def test_make_drive_sets_up_a_new_checkout_and_the_sweep_can_be_added(tmp_path):
    source = copied_source(tmp_path)
    shutil.copy(ROOT / "Makefile", source)
    shutil.copytree(ROOT / ".ci", source / ".ci")
    drive = f"ARGS={' '.join(TWO_LAPS[1:])}"
    summary = json.loads(run("make", "-s", "drive", drive, f"PYTHON={sys.executable}", cwd=source))
    assert [lap["valid"] for lap in summary["laps"]] == [True, True]

    has_dask = (source / ".venv/bin/python", "-c", "import distributed")
    assert attempt(*has_dask, cwd=source).returncode == 1
    install = example("sweeps.md", "pip install").splitlines()[0]
    run("sh", "-c", f". .venv/bin/activate && {install}", cwd=source)
    run(*has_dask, cwd=source)
