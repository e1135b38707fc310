"""One race on a server: the only true world, the seats that drive in it, and its log."""

from dataclasses import dataclass, field, replace
from typing import Literal

import msgspec
import zstandard

from rig.loop.guided_autopilot import pack_guidance
from rig.loop.vehicle_words import VehicleWords
from rig.net.controls import ControlQueue, SentControls
from rig.net.mirror import OWN_SPANS
from rig.net.pages import OWN_STATE, PageWriter
from rig.net.race_log import RaceLog
from rig.protocol.joined import SILENT_S, DrivenFrame, OwnState, TurnDial, WholeState
from sim.channels import FRAME_HZ, TICKS_PER_FRAME
from sim.controls import quantise_steer
from sim.frame_input import Adjust, FrameInput
from sim.frame_tables import ROW_DTYPE
from sim.race.instructions import READY_THROTTLE
from sim.race.state import HOME, RACE
from sim.spec import WorldSpec
from sim.world import World

Ending = Literal["finished", "out of time", "abandoned", "stopped"]

GRID_PATIENCE_FRAMES = 20 * FRAME_HZ  # for everyone to say with the throttle that they are ready
OVERTIME_FRAMES = 180 * FRAME_HZ  # for the rest, after the first person has finished
ABANDONED_FRAMES = 30 * FRAME_HZ
WHOLE_STATE_EVERY_FRAMES = FRAME_HZ // 4


@dataclass
class RaceSeat:
    key: bytes
    words: VehicleWords
    allowed_assists: tuple[str, ...]
    controls: ControlQueue = field(default_factory=ControlQueue)
    is_connected: bool = True
    wants_state: bool = False
    state_sent_at: int = -WHOLE_STATE_EVERY_FRAMES

    @property
    def is_driven(self) -> bool:
        """If not, the AI drives until its driver is back."""
        return self.is_connected and self.controls.idle_frames < SILENT_S * FRAME_HZ


class HostedRace:
    """Making one takes seconds, so it is done on another thread."""

    def __init__(
        self,
        number: int,
        spec: WorldSpec,
        people: list[tuple[bytes, tuple[str, ...]]],
        minutes: float,
        log: RaceLog,
    ) -> None:
        """`people` holds each one's key and the assists that they are allowed."""
        self.number, self.world, self.log = number, World(spec), log
        assert self.world.race is not None
        self._race, world = self.world.race, self.world
        self.seats = [
            RaceSeat(key, VehicleWords(world, n), assists)
            for n, (key, assists) in enumerate(people)
        ]
        self.ending: Ending | None = None
        self._pages = PageWriter(number, world.frame_bytes, len(world.cars), len(world.objects))
        self._last_frame = round(minutes * 60 * FRAME_HZ)
        self._commands: list[Adjust] = []
        self._grid_frames = self._overtime_frames = self._empty_frames = 0

    @property
    def incidents(self) -> list[list[int]]:
        incidents: list[list[int]] = self._race.incidents.tolist()
        return incidents

    def take_controls(self, vehicle: int, sent: SentControls) -> bool:
        return self.seats[vehicle].controls.add(sent, self.world.frame + 1)

    def turn_dial(self, vehicle: int, turn: TurnDial) -> None:
        is_allowed = turn.setting in (*self.seats[vehicle].allowed_assists, "brake-bias")
        # One a frame, so that the log can tell it from the dial's level.
        is_first = all(command.car_index != vehicle for command in self._commands)
        if is_allowed and is_first and self.world.fleet.kinds[vehicle].adjust:
            self._commands.append(Adjust(vehicle, turn.setting, 1 if turn.up else -1))

    def step(self) -> None:
        world, race = self.world, self._race
        self._grid_frames = (self._grid_frames + 1) * (race.phase == "lobby")
        driven = [self._driven(vehicle, seat) for vehicle, seat in enumerate(self.seats)]
        steering = tuple(each.tick_steer_rad for each, _ in driven)
        commands, self._commands = tuple(self._commands), []
        world.advance(FrameInput(tuple(each.controls for each, _ in driven), steering, commands))
        self.log.add(world, steering, [by_ai for _, by_ai in driven])
        self.ending = self._ending()

    def shared_datagrams(self) -> list[bytes]:
        return self._pages.datagrams(self.world.frame)

    def own_datagram(self, vehicle: int) -> bytes:
        seat, row = self.seats[vehicle], self.world.frame_bytes[vehicle * ROW_DTYPE.itemsize :]
        state = OwnState(
            self.number,
            self.world.frame,
            seat.controls.take_spare_frames(),
            seat.words.packed(),
            b"".join([row[span] for span in OWN_SPANS]),
            pack_guidance(self._race, vehicle),
        )
        return OWN_STATE + zstandard.compress(msgspec.msgpack.encode(state), 1)

    def wanted_state(self, vehicle: int) -> WholeState | None:
        seat, frame = self.seats[vehicle], self.world.frame
        if not seat.wants_state or frame - seat.state_sent_at < WHOLE_STATE_EVERY_FRAMES:
            return None
        if seat.state_sent_at < 0:  # The AI must not take the car while this is on its way.
            seat.controls.idle_frames = 0
        seat.wants_state, seat.state_sent_at = False, frame
        return WholeState(self.number, frame, bytes(seat.words.bytes))

    def _driven(self, vehicle: int, seat: RaceSeat) -> tuple[DrivenFrame, bool]:
        """Return a vehicle's controls for the next frame, and whether they are the AI's."""
        driven, by_ai = seat.controls.take(self.world.frame + 1), not seat.is_driven
        if by_ai:
            wish = self._race.autopilot(vehicle)
            driven = DrivenFrame(wish, (quantise_steer(wish.steer_rad),) * TICKS_PER_FRAME)
        if self._grid_frames > GRID_PATIENCE_FRAMES:
            ready = replace(driven.controls, throttle=READY_THROTTLE)
            driven = DrivenFrame(ready, driven.tick_steer_rad)
        return driven, by_ai

    def _ending(self) -> Ending | None:
        people = self.world.cars[: len(self.seats)]
        has_finisher = people["session"][0] == RACE and (people["race_status"] == HOME).any()
        self._overtime_frames = (self._overtime_frames + 1) * bool(has_finisher)
        is_empty = not any(seat.is_connected for seat in self.seats)
        self._empty_frames = (self._empty_frames + 1) * is_empty
        if self._race.phase == "results":
            return "finished"
        if self._overtime_frames > OVERTIME_FRAMES or self.world.frame >= self._last_frame:
            return "out of time"
        return "abandoned" if self._empty_frames > ABANDONED_FRAMES else None
