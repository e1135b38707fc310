"""Someone at the menus, who sees only their pages."""

import pytest

from rig.menu.menus import Menus
from rig.protocol.drive_config import LoopCommand, ScoredProgress
from rig.racing.drive_request import DriveRequest, world_for
from rig.supervisor.launch import make_plan


class Driver:
    def __init__(self, frames=0, event="open", **options):
        request = DriveRequest(emulate="belt", **options)
        self.menus = Menus(request, make_plan(request)[0], "open")
        self.menus.progress = ScoredProgress(frames=frames)
        self.menus.take(event)

    @property
    def values(self):
        return {row.label: row.value for row in self.menus.page().rows}

    def press(self, label, event="choose"):
        labels = list(self.values)
        for _ in range((labels.index(label) - self.menus.page().cursor) % len(labels)):
            self.menus.take("down")
        return self.menus.take(event)

    def set(self, label, value):
        for _ in range(60):
            if self.values[label] == value:
                return
            self.press(label, "right")
        pytest.fail(f"{label} never came to {value}")

    def fill_in(self, page, values):
        """Set these rows of a page, and go back. Return all that it showed."""
        self.press(page)
        for label, value in values.items():
            self.set(label, value)
        shown = self.values
        self.menus.take("back")
        return shown

    def launched(self, label="Drive"):
        assert self.press(label) == [LoopCommand("quit")], self.menus.page().note
        return world_for(self.menus.chosen, by_keys=True)
