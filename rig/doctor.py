"""The checks of `rig doctor`. A fault stops a device or its force; a drive survives a warning."""

import os
import subprocess
import sys
from collections.abc import Iterator

from calibration.profile.user_layouts import table_errors
from drivers import compiled
from drivers.discovery.transports import inventory
from drivers.permissions.diagnosis import Finding, find_faults, find_warnings, user_name
from drivers.permissions.uinput import find_uinput_trouble
from drivers.priority import ask_for_real_time, give_up_real_time
from drivers.safety.guardian import PRIORITY
from drivers.virtual.hiding import NAMESPACE_FIX, why_hiding_fails

AUDIO_PATIENCE_S = 20
# In a process of its own, since a sound server that is stuck takes its caller with it.
AUDIO_PROBE = "import sounddevice; print(sounddevice.query_devices(kind='output')['name'])"


def examine() -> list[Finding]:
    machine = [check_real_time(), check_compiled(), check_audio(), check_display(), check_bridge()]
    return [*_tables(), *_devices(), *machine]


def _tables() -> Iterator[Finding]:
    for error in table_errors():
        fix = "Mend the file, or move it out of its folder. `rig devices validate FILE` checks one."
        yield Finding("tables", "fault", error, fix)


def _devices() -> Iterator[Finding]:
    devices = inventory()
    if not devices:
        fix = (
            "Check the cable and the base's power supply, and put the base in PC mode. "
            "Without a wheel, `rig drive` takes the keyboard."
        )
        yield Finding("devices", "warning", "No wheel, pedals or shifter was found.", fix)
    for ways in devices:
        found = ways[0]
        findings = [*find_faults(ways), *find_warnings(ways)]
        if all(finding.status != "fault" for finding in findings):
            detail = "Input and force are available." if found.force_feedback else "It can be read."
            note = f" {found.model.note}" if found.model and found.model.note else ""
            yield Finding("devices", "ok", detail + note, device=found.identity.name)
        yield from findings


def check_real_time() -> Finding:
    if ask_for_real_time(PRIORITY):
        give_up_real_time()
        return Finding("real-time", "ok", "The loop can have real-time priority.")
    detail = "The loop cannot have real-time priority, so a busy machine may make force stutter."
    if os.geteuid() == 0:
        fix = "Give the container or service CAP_SYS_NICE, and real-time CPU time."
    else:
        line = f"{user_name()} - rtprio 70"
        fix = f"Put the line `{line}` in /etc/security/limits.d/rig.conf, then log out and in."
    return Finding("real-time", "warning", detail, fix)


def check_compiled() -> Finding:
    if compiled.is_in_use():
        return Finding("compiled", "ok", "The force loop runs as machine code.")
    detail = "The force loop runs as plain Python, which takes about twice as long."
    fix = (
        "Unset RIG_INTERPRET, or run `make install` in the checkout to compile the present source."
    )
    return Finding("compiled", "warning", detail, fix)


def check_bridge() -> Finding:
    if trouble := find_uinput_trouble():
        return trouble
    if cause := why_hiding_fails():
        return Finding("bridge", "warning", cause, NAMESPACE_FIX)
    return Finding("bridge", "ok", "Games can be given a virtual wheel, with the real one hidden.")


def check_audio() -> Finding:
    command = [sys.executable, "-P", "-c", AUDIO_PROBE]
    try:
        probe = subprocess.run(command, capture_output=True, text=True, timeout=AUDIO_PATIENCE_S)
    except subprocess.TimeoutExpired:
        fix = "Restart PipeWire or PulseAudio, or drive with --no-audio."
        return Finding("audio", "warning", "The sound system does not answer.", fix)
    if probe.returncode == 0:
        return Finding("audio", "ok", f"Sound goes to {probe.stdout.strip()}.")
    if "PortAudio library not found" in probe.stderr:
        fix = "Install it: `sudo apt install libportaudio2`."
        return Finding("audio", "warning", "PortAudio is missing, so there is no sound.", fix)
    fix = "Connect a sound card, or start PipeWire or PulseAudio with its ALSA plug-in."
    return Finding("audio", "warning", "There is no sound output.", fix)


def check_display() -> Finding:
    if display := os.environ.get("DISPLAY"):
        return Finding("display", "ok", f"DISPLAY is set to {display}.")
    if os.environ.get("WAYLAND_DISPLAY"):
        detail = "This Wayland session has no X display, which the view needs."
        return Finding("display", "warning", detail, "Install or enable Xwayland.")
    detail = "There is no display, so there is no view and no driving by keyboard."
    return Finding("display", "warning", detail, "Run `rig` from a desktop session.")
