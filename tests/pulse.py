"""A private PulseAudio server with a null sink, so that tests can play real sound and capture it.

    with null_sink() as sink, sink.capture() as capture:
        subprocess.run(command, env={**os.environ, **sink.environment})
    capture.samples  # float32 at 48 kHz, a row per sample and a column per channel

The sink is the default output of any program that is given `sink.environment`.
"""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from tests.waiting import wait_until

RATE_HZ = 48_000
PATIENCE_S = 30
# Stands in for the system's whole ALSA set-up, so that no test can reach a real sound card.
ALSA_CONFIG = (
    "pcm.!default {{ type pulse server {0!r} }}\nctl.!default {{ type pulse server {0!r} }}\n"
)


def _stop(process):
    process.terminate()
    try:
        process.wait(PATIENCE_S)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class Capture:
    def __init__(self, path, channels):
        self._path, self._channels, self._kept = path, channels, None

    @property
    def samples(self):
        """All that has been captured so far."""
        if self._kept is not None:
            return self._kept
        flat = np.fromfile(self._path, "<f4")
        return flat[: len(flat) - len(flat) % self._channels].reshape(-1, self._channels)

    def keep(self):
        self._kept = self.samples


class NullSink:
    def __init__(self, folder, channels):
        self._folder, self._channels, self._server = folder, channels, None
        address = f"unix:{folder}/socket"
        (folder / "alsa.conf").write_text(ALSA_CONFIG.format(address))
        (folder / "client.conf").write_text("autospawn = no\n")
        self.environment = {
            "PULSE_SERVER": address,
            "PULSE_CLIENTCONFIG": str(folder / "client.conf"),
            "PULSE_COOKIE": str(folder / "cookie"),
            "ALSA_CONFIG_PATH": str(folder / "alsa.conf"),
        }
        private = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), str(folder))
        no_bus = dict.fromkeys(
            ("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"), f"unix:path={folder}/no-bus"
        )
        self._options = {
            "env": {**os.environ, **self.environment, **private, **no_bus},
            "stderr": subprocess.DEVNULL,
        }
        self._format = ["format=float32le", f"rate={RATE_HZ}", f"channels={channels}"]
        if channels > 2:  # In ALSA's order, so that the server does not remix.
            names = ("front-left", "front-right", "rear-left", "rear-right", "front-center", "lfe")
            self._map = ",".join(names[:channels])
        else:
            self._map = "front-left,front-right"

    def start(self):
        sink = f"module-null-sink sink_name=rig norewinds=1 channel_map={self._map}"
        server = f"module-native-protocol-unix auth-anonymous=1 socket={self._folder}/socket"
        command = ["pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]
        modules = ["-L", " ".join([sink, *self._format]), "-L", server]
        self._server = subprocess.Popen([*command, *modules], **self._options)
        wait_until(self._answers)

    def stop(self):
        """Take the device away, as an unplugged one goes. `start` brings it back."""
        if self._server:
            _stop(self._server)

    @contextmanager
    def capture(self):
        path = self._folder / "capture.raw"
        options = [f"--{option}" for option in (*self._format, f"channel-map={self._map}")]
        with path.open("wb") as file:
            command = ["parec", "--device=rig.monitor", "--latency-msec=20", *options]
            process = subprocess.Popen(command, stdout=file, **self._options)
        capture = Capture(path, self._channels)
        try:
            wait_until(lambda: path.stat().st_size)
            yield capture
        finally:
            _stop(process)
            capture.keep()

    def _answers(self):
        result = subprocess.run(["pactl", "info"], stdout=subprocess.DEVNULL, **self._options)
        return result.returncode == 0


@contextmanager
def null_sink(channels=2):
    if missing := [name for name in ("pulseaudio", "pactl", "parec") if not shutil.which(name)]:
        assert not os.environ.get("CI"), f"{missing[0]} is not installed"
        pytest.skip(f"{missing[0]} is not installed")
    # Not pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory(prefix="rig-pulse-") as folder:
        sink = NullSink(Path(folder), channels)
        try:
            sink.start()
            yield sink
        finally:
            sink.stop()
