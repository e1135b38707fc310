"""Compiles the tick's modules with mypyc, on installation or by `python hatch_build.py`."""

import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

COMPILED = runpy.run_path(str(Path(__file__).resolve().with_name("drivers") / "compiled.py"))
# Other modules are not looked at, so nothing of theirs is built in and the digest covers all.
SETUP = """
import sys
from mypyc.build import mypycify
from setuptools import setup

options = ["--follow-imports=skip", "--ignore-missing-imports", "--no-site-packages"]
modules = mypycify(options + sys.argv[1:], opt_level="1", debug_level="0", group_name="rig_tick")
setup(packages=[], ext_modules=modules, script_args=["-q", "build_ext", "--build-lib", "lib"])
"""


def compile_sources() -> Path:
    folder: Path = COMPILED["build_folder"]()
    if folder.is_dir():
        return folder
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        for source in map(Path, COMPILED["SOURCES"]):
            (work / source.parent).mkdir(parents=True, exist_ok=True)
            shutil.copy(COMPILED["ROOT"] / source, work / source)
            for package in source.parents[:-1]:
                (work / package / "__init__.py").touch()
        subprocess.run([sys.executable, "-c", SETUP, *COMPILED["SOURCES"]], cwd=work, check=True)
        shutil.rmtree(folder.parent, ignore_errors=True)
        made = folder.with_name("unfinished")
        made.mkdir(parents=True)
        for path in (work / "lib").rglob("*.so"):
            module = ".".join(path.relative_to(work / "lib").parts).removesuffix(
                "".join(path.suffixes)
            )
            shutil.copy(path, made / f"{module}.so")
    return made.rename(folder)


class CompileHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        folder = compile_sources().relative_to(COMPILED["ROOT"])
        build_data["artifacts"].append(f"/{folder}/*.so")
        build_data.update(pure_python=False, infer_tag=True)


if __name__ == "__main__":
    compile_sources()
