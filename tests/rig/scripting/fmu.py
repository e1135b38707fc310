"""Builds `bicycle.c` into an FMU. The standard's own header names the functions that it needs."""

import re
import subprocess
import zipfile
from pathlib import Path

import fmpy

SOURCE = Path(__file__).with_name("bicycle.c")
VARIABLES = {  # in the order of their value references
    "input": {"steer": "deg", "throttle": "%", "brake": ""},
    "parameter": {"hangs_at": "s", "crashes_at": "s", "refuses_at": "s"},
    "output": {
        "body.x": "m",
        "body.y": "m",
        "body.yaw": "deg",
        "speed": "km/h",
        "left": "m/s",
        "yaw_rate": "rad/s",
        "rpm": "",
        "column": "N.m",
    },
}


def description(version):
    lines = []
    for causality, units in VARIABLES.items():
        for name, unit in units.items():
            head = f'name="{name}" valueReference="{len(lines)}" causality="{causality}"'
            head += ' variability="fixed"' * (causality == "parameter")
            rest = f'unit="{unit}"' * bool(unit) + ' start="0"' * (causality != "output")
            old = f"<ScalarVariable {head}><Real {rest}/></ScalarVariable>"
            lines.append(old if version == 2 else f"<Float64 {head} {rest}/>")
    token = "guid" if version == 2 else "instantiationToken"
    return (
        f'<fmiModelDescription fmiVersion="{version}.0" modelName="bicycle" {token}="1">'
        f'<CoSimulation modelIdentifier="bicycle"/><ModelVariables>{"".join(lines)}'
        "</ModelVariables><ModelStructure/></fmiModelDescription>"
    )


def build(folder, version):
    header = (Path(fmpy.__file__).parent / "c-code" / f"fmi{version}Functions.h").read_text()
    names = set(re.findall(rf"#define (fmi{version}\w+)\s+fmi{version}FullName", header))
    own = SOURCE.read_text()
    rest = "".join(f"int {name}() {{ return 0; }}\n" for name in names if f"{name}(" not in own)
    binary, archive = folder / "bicycle.so", folder / "bicycle.fmu"
    command = ["cc", f"-DFMI={version}", "-shared", "-fPIC", "-xc", "-", "-lm", "-o", binary]
    subprocess.run(command, input=own + rest, text=True, check=True)
    platform = fmpy.platform if version == 2 else fmpy.platform_tuple
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("modelDescription.xml", description(version))
        packed.write(binary, f"binaries/{platform}/bicycle.so")
    return archive
