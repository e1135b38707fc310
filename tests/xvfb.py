"""A private X screen for tests, with a keyboard and a camera.

with private_screen() as screen:
    subprocess.Popen(command, env=screen.environment)
    screen.focus()
    screen.press("Return")
    screen.wait_for(lambda pixels: pixels[2, 2, 0] > 200, "a red corner")
"""

import ctypes
import os
import shutil
import struct
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

PATIENCE_S = 60


class Screen:
    def __init__(self, display, framebuffer):
        self.display = display
        self._framebuffer = framebuffer

    @property
    def environment(self):
        """The present environment, pointed at this screen and no other."""
        inherited = {name: value for name, value in os.environ.items() if name != "WAYLAND_DISPLAY"}
        return inherited | {"DISPLAY": self.display, "XDG_SESSION_TYPE": "x11"}

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.check_output(command, env=self.environment, text=True, timeout=PATIENCE_S)

    def focus(self, title="rig"):
        """Wait for a window and give it the keyboard, as a window manager would. Return its id."""
        window = self.xdotool("search", "--sync", "--onlyvisible", "--name", f"^{title}$").split()[
            0
        ]
        self.xdotool("windowfocus", "--sync", window)
        return window

    def unfocus(self):
        # To no window at all: with the root focused, repeats go to the window under the pointer.
        with self._connection() as (x11, display):
            x11.XSetInputFocus(display, ctypes.c_ulong(0), 0, ctypes.c_ulong(0))

    def close_window(self, title="rig"):
        """Send what a window manager sends when the close button is clicked."""
        window = int(self.focus(title))
        with self._connection() as (x11, display):
            protocols = x11.XInternAtom(display, b"WM_PROTOCOLS", False)
            delete = x11.XInternAtom(display, b"WM_DELETE_WINDOW", False)
            # An XClientMessageEvent: type, serial, sent, display, window, message, format, data.
            event = struct.pack("iLiPLLil", 33, 0, 1, 0, window, protocols, 32, delete)
            no_mask = ctypes.c_long(0)
            x11.XSendEvent(display, ctypes.c_ulong(window), 0, no_mask, event.ljust(192, b"\0"))

    @contextmanager
    def _connection(self):
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(x11.XOpenDisplay(self.display.encode()))
        yield x11, display
        x11.XCloseDisplay(display)

    def press(self, *keys):
        """Tap keys by their X names, such as "Return", "space" or "alt+p"."""
        self.xdotool("key", "--delay", 1, *keys)

    @contextmanager
    def holding(self, *keys):
        self.xdotool("keydown", *keys)
        try:
            yield
        finally:
            self.xdotool("keyup", *keys)

    def screenshot(self, path=None):
        """Return the screen as rows of RGB bytes, and save it if given a path."""
        dump = self._framebuffer.read_bytes()
        header = struct.unpack_from(">25I", dump)  # XWDFileHeader
        header_bytes, width, height, row_bytes, colours = (header[i] for i in (0, 4, 5, 12, 19))
        rows = np.frombuffer(dump, np.uint8, height * row_bytes, header_bytes + 12 * colours)
        pixels = rows.reshape(height, -1, 4)[:, :width, 2::-1]
        if path:
            from matplotlib.image import imsave

            imsave(path, np.ascontiguousarray(pixels))
        return pixels

    def wait_for(self, seen, what):
        """Return the first screenshot of which `seen` is true."""
        deadline = time.monotonic() + PATIENCE_S
        while not seen(pixels := self.screenshot().astype(int)):
            assert time.monotonic() < deadline, f"the screen never showed {what}"
            time.sleep(0.05)
        return pixels


@contextmanager
def private_screen(width=480, height=270, options=()):
    for program in ("Xvfb", "xdotool"):
        if not shutil.which(program):
            stop = pytest.fail if os.environ.get("CI") else pytest.skip
            stop(f"{program} is not installed (apt install xvfb xdotool)")
    with tempfile.TemporaryDirectory() as folder:
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{width}x{height}x24"]
        command += ["-fbdir", folder, "-nolisten", "tcp", "-noreset", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                number = server.stdout.readline().decode().strip()
                assert number, "Xvfb did not start"
                yield Screen(f":{number}", Path(folder) / "Xvfb_screen0")
            finally:
                server.terminate()
