"""The Authority of a race on a server. It never touches the network: another process does that."""

import socket
from collections.abc import Callable

import msgspec

from rig.loop.guided_autopilot import GuidedAutopilot
from rig.loop.prediction import Prediction
from rig.loop.rewind import Timeline
from rig.protocol import joined
from rig.protocol.sockets import drain, offer
from rig.protocol.standing import STANDING_CHANNELS, spans_of
from sim.channels import FRAME_HZ, FRAME_S, INCIDENTS, TICK_S
from sim.controls import Controls
from sim.frame_input import Adjust, FrameInput
from sim.frame_tables import ROW_DTYPE, blank_tables, object_rows
from sim.maths import clamp
from sim.race_effects import RaceEffects
from sim.spec import WorldSpec
from sim.world import World

# The car is driven ahead of the server, by enough that its controls get there with some frames
# to spare. Those cover jitter, and the resending of what was lost.
SPARE_FRAMES, FIRST_LEAD_FRAMES, MOST_LEAD_FRAMES = 2, 12, 45
SPARE_WATCHED = 10  # states from the server, of which the tightest counts
LATE_FRAMES, EARLY_FRAMES = -6, 30  # Past these it jumps, instead of changing its pace.
PACE_PER_FRAME, MOST_PACE_CHANGE = 0.006, 0.05
ASK_EVERY_FRAMES = FRAME_HZ // 2
# While a menu is open. At rest, a brake that is held would put a keyboard's car into reverse.
PULLING_UP, PARKED, PARKED_UNDER_MPS = Controls(brake=0.5), Controls(handbrake=1.0), 3.0
WAITING = "Waiting for the other drivers to load the race."
SILENT = f"Nothing has come from the server for {joined.SILENT_S:g} s, so the force has faded."
# A frame early, which leaves a slow base the time to take the last step of the fade.
SILENT_FRAMES = round(joined.SILENT_S * FRAME_HZ) - 1


class RemoteWorld:
    """`world` holds the driver's vehicle alone, as its vehicle 0. `newest` has the whole race."""

    paused = False  # One driver cannot stop a race for everyone.

    def __init__(self, race: WorldSpec, seat: joined.Seat, line: socket.socket) -> None:
        assert race.race is not None
        self.prediction = Prediction(race, seat.vehicle)
        self.world: World = self.prediction.world
        self.timeline, self.autopilot = (
            Timeline(self.world),
            GuidedAutopilot(self.world, race.race.mode),
        )
        self.tell: Callable[[str], None] = lambda text: None
        self.pace = 1.0  # at which the loop should run, to keep its lead
        self.has_ended, self.failure = False, ""
        self.incidents = [[0] * len(INCIDENTS) for _ in race.entries]
        self._seat, self._line, self._effects = seat, line, RaceEffects(self.world, race.race)
        self._tables, rows, _ = blank_tables(len(race.entries), object_rows(race))
        rows["attitude"][:, 0] = 1.0
        size = ROW_DTYPE.itemsize
        self._own_row = self._tables[seat.vehicle * size :][:size]
        self._standing = spans_of(STANDING_CHANNELS)
        self._decoder: msgspec.msgpack.Decoder[joined.FromClient]
        self._decoder = msgspec.msgpack.Decoder(joined.FromClient)
        self._is_driving = self._is_held = self._was_silent = False
        self._heard_frame = self._adopted_frame = self._silent_frames = self._asked_frames = 0
        self._lead_frames: int | None = FIRST_LEAD_FRAMES  # to take up with the next whole state
        self._spares: list[int] = []
        self._controls, self._velocity_mps = Controls(), self.world.channels(0)["velocity_mps"]
        self.world.feel_age_s = joined.SILENT_S

    @property
    def ahead_s(self) -> float:
        return (self.world.frame - self._heard_frame) * FRAME_S * self._is_driving

    def begin_frame(self, held: bool) -> bool:
        self._is_held = held
        self._silent_frames += 1
        if self._is_driving and self._silent_frames >= SILENT_FRAMES:
            self._is_driving, self._was_silent = False, True
            self._lead_frames = FIRST_LEAD_FRAMES
            self.tell(SILENT)
        if (
            not (self._is_driving or self._was_silent)
            and self.timeline.frame % (5 * FRAME_HZ) == FRAME_HZ
        ):
            self.tell(WAITING)
        if self._was_silent and self._silent_frames > 2 * joined.GONE_S * FRAME_HZ:
            self._end("the process that keeps the connection has hung")  # or it would have said
        self._asked_frames -= 1
        if (self._lead_frames or self.prediction.is_lost) and self._asked_frames <= 0:
            self._asked_frames = ASK_EVERY_FRAMES
            self._send(joined.WantState(self._seat.race))
        return False

    def submit(self, vehicle_index: int, inputs: FrameInput) -> str:
        self._controls = inputs.controls[0]
        if self._is_held:
            self._controls = PULLING_UP if self._velocity_mps[0] > PARKED_UNDER_MPS else PARKED
        self.world.set_controls(0, self._effects.allowed(self._controls))
        for command in inputs.commands:
            if not isinstance(command, Adjust):
                return "On a server, the tune and the sessions are fixed."
            if command.setting not in (*self._seat.allowed_assists, "brake-bias"):
                return f"Your tier on this server's ladder drives without {command.setting}."
            if not self.world.fleet.kinds[0].adjust:
                return "This vehicle has no such dial."
            self.world.obey(command)
            self._send(joined.TurnDial(self._seat.race, command.setting, command.steps > 0))
        return ""

    def steer(self, vehicle_index: int, steer_rad: float) -> float:
        return self.world.set_steer(0, 0.0 if self._is_held else steer_rad)

    def tick(self) -> None:
        if self._is_driving:
            self.world.tick()
            self.world.feel_age_s = 0.0
        else:  # The force loop fades a force that has grown old.
            self.world.feel_age_s += TICK_S

    def end_frame(self) -> None:
        """The client's process has had this whole frame in which to answer the last step."""
        self.timeline.end_frame()
        world, step = self.world, joined.Step(self._seat.race)
        predicted = bytearray(world.frame_bytes)
        if self._is_driving:
            driven = joined.DrivenFrame(self._controls, world.last_input().tick_steer_rad[0])
            step = joined.Step(self._seat.race, world.frame, driven)
            self._effects.after_frame()
            self.prediction.end_frame()
        self._listen()
        self._send(step)
        if step.driven and not self.has_ended:
            for span in self._standing:
                predicted[span] = self._own_row[span]
            self._own_row[:] = predicted
        world.frame_bytes[:] = self._own_row

    def newest(self) -> memoryview:
        return self._tables

    def flash_back(self) -> str:
        return "A race on a server has no flashback."

    def count_down(self) -> None:
        """The race went on meanwhile, so the driver has the car again at once."""

    def _listen(self) -> None:
        for message in drain(self._line):
            if self.has_ended:
                return
            try:
                self._take(self._decoder.decode(message) if message else _CLIENT_STOPPED)
            except ValueError as error:
                self._end(f"the server sent what cannot be used ({error})")

    def _take(self, news: joined.FromClient) -> None:
        match news:
            case joined.ConnectionEnded(reason, is_failure):
                self._end(reason * is_failure)
            case _ if news.race != self._seat.race:
                pass
            case joined.Tables(_, data):
                self._tables[:] = data
            case joined.LastTables(_, data, incidents):
                self._tables[:], self.incidents = data, incidents
                self._end("")
            case joined.WholeState(_, frame, state):
                self._adopt(frame, state)
            case joined.OwnState() if news.frame > self._heard_frame:
                self._heard_frame, self._silent_frames = news.frame, 0
                self.autopilot.follow(news.guidance)
                if self._is_driving and news.frame > self._adopted_frame:
                    self.prediction.compare(news.frame, news.sample)
                    self._keep_lead(news.spare_frames)

    def _adopt(self, frame: int, state: bytes) -> None:
        if not (self._lead_frames or self.prediction.is_lost):
            return  # It answers a second asking.
        self._heard_frame = max(self._heard_frame, frame)
        now = self._heard_frame + self._lead_frames if self._lead_frames else self.world.frame
        self.prediction.adopt(state, frame, now)
        self._adopted_frame, self._lead_frames, self._spares = now, None, []
        self._is_driving, self._silent_frames = True, 0
        if self._was_silent:
            self._was_silent = False
            self.tell("The server is back.")

    def _keep_lead(self, spare_frames: int) -> None:
        self._spares = [*self._spares[1 - SPARE_WATCHED :], spare_frames]
        change = PACE_PER_FRAME * (SPARE_FRAMES - min(self._spares))
        self.pace = 1.0 + clamp(change, -MOST_PACE_CHANGE, MOST_PACE_CHANGE)
        lately = self._spares[-3:]
        if len(lately) == 3 and (max(lately) < LATE_FRAMES or min(lately) > EARLY_FRAMES):
            lead = self.world.frame - self._heard_frame + SPARE_FRAMES - spare_frames
            self._lead_frames = min(max(lead, SPARE_FRAMES), MOST_LEAD_FRAMES)

    def _end(self, failure: str) -> None:
        self.has_ended, self.failure, self._is_driving = True, failure, False

    def _send(self, message: joined.ToClient) -> None:
        offer(self._line, msgspec.msgpack.encode(message))


_CLIENT_STOPPED = joined.ConnectionEnded("the process that keeps the connection has stopped")
