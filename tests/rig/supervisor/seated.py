"""A driver in the seat of the real command, who touches nothing but the emulated wheel."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.command import PATIENCE_S, RIG, ROOT, Running, environment
from tests.waiting import wait_until

HELD_TICKS = {"left": 22, "right": 22, "rest": 25}  # The rim takes longer than a button.


class Seated:
    def __init__(self, folder, screen, running):
        self.folder, self.screen, self.running = folder, screen, running

    @property
    def seen(self):
        with suppress(FileNotFoundError):
            return json.loads((self.folder / "seen.json").read_text())
        return {"rows": [], "title": ""}

    @property
    def values(self):
        return {row["label"]: row["value"] for row in self.seen["rows"]}

    def until(self, condition):
        def holds():
            assert self.running.process.poll() is None, self.running.said
            return condition(self.seen)

        wait_until(holds, PATIENCE_S)

    def work(self, control):
        """Hold a control and let it go. Return once the hands have taken up the next gesture."""
        ticks = HELD_TICKS.get(control, 4)
        path = self.folder / "gesture.json"
        for steps in ([control] * ticks + ["rest"] * ticks, []):
            path.with_suffix(".new").write_text(json.dumps(steps))
            path.with_suffix(".new").replace(path)
            if control != "throttle" or steps:  # It may have ended the drive, or the command.
                self.until(lambda _: not path.exists())

    def answered(self, control):
        """Work a control in a menu, and wait to see what it did."""

        def page(seen):
            return [seen.get(key) for key in ("title", "rows", "cursor", "replay")]

        before = page(self.seen)
        self.work(control)
        self.until(lambda seen: page(seen) != before)

    def await_menu(self, title):
        self.until(lambda seen: seen["title"] == title)
        self.work("rest")

    def go_to(self, label):
        labels = list(self.values)
        while rows := (labels.index(label) - self.seen["cursor"]) % len(labels):
            self.answered("right paddle" if 2 * rows <= len(labels) else "left paddle")

    def choose(self, *labels):
        for label in labels:
            self.go_to(label)
            self.answered("throttle")

    def set(self, label, value, way="right"):
        self.go_to(label)
        for _ in range(20):
            if self.values[label] == value:
                return
            self.answered(way)
        raise AssertionError(f"{label} never came to {value}")

    def look(self, name):
        """Keep a picture for a person to look at, if RIG_SCREENSHOTS names a folder."""
        if folder := os.environ.get("RIG_SCREENSHOTS"):
            time.sleep(1.0)
            self.screen.screenshot(Path(folder) / f"{name}.png")


@contextmanager
def seated(folder, screen, *options):
    boot = Path(__file__).with_name("at_the_wheel")
    extra = {"PYTHONPATH": f"{ROOT}{os.pathsep}{boot}", "RIG_TEST_SEAT": str(folder)}
    with (folder / "errors.txt").open("w") as errors:
        process = subprocess.Popen(
            [*RIG, "drive", "--emulate", "direct", "--no-audio", *options],
            env=environment(**screen.environment | extra),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            start_new_session=True,
        )
    with process:
        try:
            yield Seated(folder, screen, Running(process, folder / "errors.txt"))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
