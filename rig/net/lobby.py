"""Who is on a server, who drives next, and when that race is to start."""

from dataclasses import dataclass

from rig.net.door import Visitor
from rig.net.ladder import RatedDriver
from rig.net.messages import MOST_NAME_LETTERS, Lobby, LobbyDriver
from sim.spec import Entry

MOST_GUESTS = 48  # drivers and spectators
RESULTS_S = 12.0  # between two races, unless everyone is ready sooner
LATECOMERS_S = 45.0  # for which a later race waits with seats empty


@dataclass(eq=False)
class Guest:
    visitor: Visitor
    key: bytes
    rated: RatedDriver
    spectates: bool
    entry: Entry | None = None  # for the next race
    is_ready: bool = False
    vehicle: int | None = None  # in the race that is on
    shown: Lobby | None = None

    @property
    def name(self) -> str:
        return self.rated.name


class GuestList:
    """In the order in which they get seats. Those who have just raced go to the back."""

    def __init__(self) -> None:
        self.guests: list[Guest] = []
        self._opened_s: float | None = None  # None before the first race

    def free_name(self, wanted: str) -> str:
        """Two people may share a name, but must not be mistaken for each other in one race."""
        taken = {guest.name.casefold() for guest in self.guests}
        name = stem = " ".join(wanted.split())
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem[: MOST_NAME_LETTERS - 5]} ({number})"
        return name

    def reopen(self, now_s: float) -> None:
        self._opened_s = now_s
        self.guests.sort(key=lambda guest: guest.vehicle is not None)
        for guest in self.guests:
            guest.entry, guest.is_ready, guest.vehicle = None, False, None

    def seated(self, seats: int) -> list[Guest]:
        return [guest for guest in self.guests if guest.entry and not guest.spectates][:seats]

    def starts_in_s(self, seats: int, now_s: float) -> float | None:
        """Return how long the next race still waits, or None if that depends on people."""
        seated = self.seated(seats)
        if not seated:
            return None
        is_full = len(seated) == seats
        has_all_answered = all(guest.entry or guest.spectates for guest in self.guests)
        if all(guest.is_ready for guest in seated) and has_all_answered:
            return 0.0
        if self._opened_s is None:
            return 0.0 if is_full else None
        return max(self._opened_s + (RESULTS_S if is_full else LATECOMERS_S) - now_s, 0.0)

    def status(self, seats: int, now_s: float) -> str:
        missing, wait_s = seats - len(self.seated(seats)), self.starts_in_s(seats, now_s)
        waiting = f"Waiting for {missing} more driver{'s' * (missing > 1)}. " * (missing > 0)
        if wait_s is None:
            return f"{waiting}It starts sooner if everyone here is ready."
        return f"{waiting}The race starts in {max(5 * round(wait_s / 5), 5)} s or so."

    def table(self, seats: int) -> tuple[LobbyDriver, ...]:
        seated = self.seated(seats)

        def state(guest: Guest) -> str:
            if guest.vehicle is not None:
                return "raced"
            if guest in seated:
                return "ready" if guest.is_ready else "here"
            return "watching" if guest.spectates else "waiting"

        return tuple(
            LobbyDriver(guest.name, guest.rated.rating, guest.rated.tier.name, state(guest))
            for guest in self.guests
        )
