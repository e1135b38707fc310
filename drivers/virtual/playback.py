"""What a game has asked for so far: its commands go in, and what is playing now comes out."""

from typing import Literal

import msgspec

from drivers.virtual.effects import FULL_UNSIGNED, GameEffect, Playing

MOST_EFFECTS = 64
# The kernel erases a program's effects just after it closes the node: within 15 ms when tried.
CLOSING_NS = 250_000_000


class GameCommand(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """`opened` and `closed` are any program's acts on the node. `lost` says that some were lost."""

    time_ns: int
    what: Literal["upload", "erase", "play", "gain", "autocenter", "opened", "closed", "lost"]
    slot: int = 0
    value: int = 0  # a count of plays, with 0 to stop; or a strength, full at 65535
    effect: GameEffect | None = None


class Playback(msgspec.Struct, frozen=True, array_like=True):
    """The whole state, so that the newest makes all before it needless."""

    made_ns: int = 0
    playing: tuple[Playing, ...] = ()
    gain: float = 1.0
    autocenter: float = 0.0
    heard_ns: int = 0  # the game's last command
    untold_ns: int = 0  # its oldest command that no earlier Playback had; 0 if there is none
    updates: int = 0  # uploads so far
    updated_ns: int = 0
    losses: int = 0


class EffectTable:
    def __init__(self) -> None:
        self._effects: dict[int, GameEffect] = {}
        self._playing: dict[int, Playing] = {}
        self._gain, self._autocenter = 1.0, 0.0
        self._heard_ns = self._untold_ns = self._updates = self._updated_ns = self._losses = 0
        self._holders, self._closed_ns = 0, -CLOSING_NS

    def apply(self, command: GameCommand) -> None:
        time_ns, slot = command.time_ns, command.slot
        match command.what:
            case "upload" if command.effect:
                self._upload(slot, command.effect, time_ns)
            case "play" if command.value > 0 and slot in self._effects:
                self._playing[slot] = Playing(self._effects[slot], time_ns, command.value)
            case "play":
                self._playing.pop(slot, None)
            case "erase":
                self._playing.pop(slot, None)
                self._effects.pop(slot, None)
                if time_ns - self._closed_ns < CLOSING_NS:
                    self._reset_if_empty()
            case "gain":
                self._gain = _share(command.value)
            case "autocenter":
                self._autocenter = _share(command.value)
            case "lost":  # One of them may have been a stop.
                self._playing.clear()
                self._losses += 1
            case "opened":
                self._holders += 1
                return
            case "closed":
                self._holders, self._closed_ns = max(self._holders - 1, 0), time_ns
                if not self._holders:
                    self._reset_if_empty()
                return
        self._heard_ns = max(self._heard_ns, time_ns)
        self._untold_ns = self._untold_ns or time_ns

    def playback(self, now_ns: int) -> Playback:
        playing = tuple(each for each in self._playing.values() if each.rounds_left(now_ns))
        return Playback(
            now_ns, playing, self._gain, self._autocenter, self._heard_ns, self._untold_ns,
            self._updates, self._updated_ns, self._losses,
        )  # fmt: skip

    def mark_told(self) -> None:
        self._untold_ns = 0

    def _upload(self, slot: int, effect: GameEffect, time_ns: int) -> None:
        self._effects[slot] = effect
        self._updates, self._updated_ns = self._updates + 1, time_ns
        self._closed_ns = -CLOSING_NS  # Whoever closed the node, it was not the game.
        if (playing := self._playing.pop(slot, None)) and playing.rounds_left(time_ns):
            self._playing[slot] = playing.updated(effect, time_ns)

    def _reset_if_empty(self) -> None:
        """The kernel leaves a departed game's gain and autocenter as they were."""
        if not self._effects:
            self._gain, self._autocenter = 1.0, 0.0


def _share(value: int) -> float:
    return min(max(value, 0) / FULL_UNSIGNED, 1.0)
