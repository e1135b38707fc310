"""A drive, one tick at a time: devices, controls, solver, force, gate. It never sleeps or waits."""

from collections.abc import Callable

from calibration.hardware.live_rig import LiveRig
from drivers.clock import Clock
from rig.ffb.feedback import Feedback
from rig.loop.arming import ArmButton
from rig.loop.frame_writer import FrameWriter
from rig.loop.ghost import Ghost
from rig.loop.lap_counter import LapCounter
from rig.loop.menu_input import MenuInput
from rig.loop.player import Seat
from rig.loop.rewind import Timeline
from rig.loop.schedule import Schedule
from rig.loop.tune_switch import TuneSwitch
from rig.protocol.drive_config import DriveConfig, Start
from rig.protocol.frame import TAKEN_OVER
from rig.protocol.messages import Command, Keys
from sim.channels import FRAME_HZ, TICK_HZ, TICKS_PER_FRAME
from sim.frame_input import Pause
from sim.world import World

BUTTON_COMMANDS: dict[str, Command] = {
    "pause": "pause",
    "reset": "reset",
    "flashback": "flashback",
    "feel_up": "feel-up",
    "feel_down": "feel-down",
    "feel_next": "feel-next",
}
RESUME_COUNTDOWN_FRAMES = 2 * FRAME_HZ
TICK_NS = 1_000_000_000 // TICK_HZ


class Drive:
    """Calls `publish` with each frame's message, in a pause too."""

    def __init__(
        self,
        plan: DriveConfig,
        start: Start,
        world: World,
        station: LiveRig,
        publish: Callable[[bytes], None],
        clock: Clock,
    ) -> None:
        self.world, self.station, self._own = world, station, world.channels(0)
        self.over = self.paused = False
        self.notices: list[str] = []  # for the caller to take
        self.score = LapCounter(world, start.laps)
        feel = plan.rigs[0].profile.feel.for_car(plan.world.entries[0].car.name)
        self.feedback = Feedback(
            feel, plan.rigs[0].profile.wheel, world.reference_torque_nm(0), world.lock_rad(0)
        )
        self.timeline = Timeline(world, plan.taken_over)
        self._ghost = Ghost(plan.ghost, world.road.length_m) if plan.ghost else None
        self.menu = MenuInput(start.menu)
        self._garage, self._arm_button = TuneSwitch(world), ArmButton()
        self._seat = Seat(plan, start.driver, world, station)
        start_ns = clock.now_ns()
        self.schedule = Schedule(start_ns)
        self._record = FrameWriter(start_ns, start.driver == "autopilot")
        self._publish, self._clock = publish, clock
        self._ticks = self._work_ns = 0  # of the last wake-up, and for each of them
        self._redline_rpm = plan.world.entries[0].car.engine.redline_rpm
        self._last_frame = None if plan.seconds is None else round(plan.seconds * FRAME_HZ)
        self._tick, self._placings = 0, self.score.placings
        self._pause_wanted = self._reset_wanted = self._tune_wanted = False
        self._actions: set[str] = set()
        self._pauses = 0

    @property
    def is_in_mid_frame(self) -> bool:
        """Whether the last tick neither began nor ended a frame, and so had time to spare."""
        return self._tick > 1

    def tick(self, now_ns: int) -> None:
        self.station.poll(now_ns)
        ticks = self._ticks = self.schedule.take(now_ns)
        for index in range(ticks):
            if not self.over:
                late_ns = max(self.schedule.late_ns - index * TICK_NS, 0)
                self._advance(now_ns, late_ns, newest=index == ticks - 1)

    def note_work(self, awake_ns: int) -> None:
        """Log how long the last wake-up took, with all that the caller did besides `tick`."""
        if self._ticks:
            self._work_ns = awake_ns // self._ticks

    def press(self, keys: Keys) -> None:
        self._seat.keyboard.feed(keys)
        for command in keys.commands:
            self.obey(command)

    def obey(self, command: Command) -> None:
        """The motor obeys at once; the world at the start of its next frame."""
        gate = self.station.gate
        match command:
            case "arm" if gate and not gate.armed and not self._refuses_arming():
                gate.arm()
            case "disarm" if gate:
                gate.disarm()
            case "menu" if self.menu.enabled:
                self.menu.toggle()
            case "pause" | "reset" | "flashback" | "tune" if self.menu.is_open:
                pass
            case "pause" | "suspend":
                self._pause_wanted = command == "suspend" or not self._pause_wanted
            case "reset":
                self._reset_wanted = True
            case "flashback" if self.world.race and not self.world.race.spec.mode.toggles.flashback:
                self.notices.append("This mode allows no flashback.")
            case "flashback":
                self.timeline.flash_back()
            case "pedals-released":
                self.station.mapper.confirm_pedals_released()
            case "tune":
                self._tune_wanted = True
            case "quit" | "menu":
                self.over = True
            case "feel-up" | "feel-down" | "feel-next":
                self.notices.append(self.feedback.adjust(command.removeprefix("feel-")))
        if gate and (self._pause_wanted or self.menu.is_open or self.over):
            gate.pause(True)

    def leave_menu(self, for_good: bool = False) -> None:
        """Drive on after a countdown. If the window is gone for good, the pause goes on instead."""
        self.menu.enabled &= not for_good
        if self.menu.is_open:
            self.menu.close()
            self._pause_wanted = for_good
            self.timeline.countdown_frames = RESUME_COUNTDOWN_FRAMES if self.timeline.frame else 0

    def _refuses_arming(self) -> bool:
        if refused := self.menu.refuses_arming():
            self.notices.append("Not armed: wait a second after a menu, then press once.")
        return refused

    def _advance(self, now_ns: int, late_ns: int, newest: bool) -> None:
        if self._tick == 0:
            self._obey_buttons()
            if self.timeline.restore():
                self._show_restored_frame(now_ns)
                return
            self._begin_frame()
        steer_rad, response_ns = self._seat.steer_rad, 0
        if not self.paused:
            steer_rad = self.world.set_steer(0, steer_rad)
            self.world.tick()
            if newest:
                self.feedback.tick(self.station.gate, self.world.feel(0))
                response_ns = self.station.response_ns(self._clock.now_ns())
        self._record.note_tick(
            self._tick, steer_rad, self.feedback, late_ns, self._work_ns, response_ns
        )
        self._tick = (self._tick + 1) % TICKS_PER_FRAME
        if self._tick == 0:
            self._end_frame(now_ns)

    def _show_restored_frame(self, now_ns: int) -> None:
        if gate := self.station.gate:
            gate.pause(True)
        self.paused = False
        self.feedback.rest()
        for tick in range(TICKS_PER_FRAME):
            self._record.note_tick(tick, 0.0, self.feedback, 0, 0, 0)
        self.score.rewind(self.timeline.restored_from == TAKEN_OVER)
        self._end_frame(now_ns)

    def _begin_frame(self) -> None:
        timeline = self.timeline
        held = self._pause_wanted or self.menu.is_open
        if timeline.countdown_frames and not held:
            timeline.countdown_frames -= 1
        self.paused = held or timeline.countdown_frames > 0
        if gate := self.station.gate:
            gate.pause(self.paused)
        if self.paused:
            self.feedback.rest()
            return
        if self._record.pauses != self._pauses:
            self._pauses = self._record.pauses
            self.world.obey(Pause())
        if self._tune_wanted:
            self._fit_next_tune()
        self.world.set_controls(0, self._seat.controls(self._actions, self._reset_wanted))
        self._reset_wanted = self._tune_wanted = False

    def _fit_next_tune(self) -> None:
        changed, line = self._garage.fit_next()
        self.notices.append(line)
        if changed:
            self.timeline.mark()

    def _obey_buttons(self) -> None:
        before, self._actions = self._actions, set(self.station.mapper.take_actions())
        pressed, gate = self._actions - before, self.station.gate
        self.menu.next_frame(self.station.mapper.inputs, self._actions)
        if "arm" in pressed and gate and not (gate.armed or gate.cause) and self._refuses_arming():
            pressed.remove("arm")
        self._arm_button.follow(gate, "arm" in pressed)
        for action, command in BUTTON_COMMANDS.items():
            if action in pressed:
                self.obey("menu" if command == "pause" and self.menu.enabled else command)

    def _end_frame(self, now_ns: int) -> None:
        gate = self.station.gate
        if not self.paused:
            self.timeline.end_frame()
        self.score.follow()
        placings, is_over = self.score.placings, self.score.is_over
        if gate and placings != self._placings:
            gate.ramp_again()
        self._placings = placings
        self.station.show_revs(self._own["engine_rpm"][0] / self._redline_rpm)
        self._record.finish(
            now_ns,
            self.timeline,
            self.paused,
            self.station,
            self.feedback,
            self._ghost.pose(self._own) if self._ghost else None,
            self.schedule.lost_ticks,
        )
        out_of_time = self._last_frame is not None and self.timeline.frame >= self._last_frame
        if is_over and self.menu.enabled:
            self.menu.show_results()
            if gate and gate.armed:
                gate.disarm()
        else:
            self.over = self.over or is_over or out_of_time
        self._publish(b"".join((self._record.bytes, self.world.car_bytes)))
