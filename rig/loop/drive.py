"""A drive, one wake-up at a time: devices, the world's ticks, force. It never sleeps or waits."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from calibration.hardware.live_rig import LiveRig
from drivers.clock import Clock
from rig.loop.authority import Authority, LocalWorld
from rig.loop.controller_link import ControllerLink
from rig.loop.dials import DIAL_COMMANDS, describe_dial
from rig.loop.frame_writer import FrameWriter
from rig.loop.ghost import Ghost
from rig.loop.lap_counter import LapCounter
from rig.loop.markers import Markers
from rig.loop.menu_input import MenuInput
from rig.loop.player import Player, named_tellers
from rig.loop.schedule import Schedule
from rig.loop.stuck_watch import StuckWatch
from rig.loop.tune_switch import TuneSwitch
from rig.protocol.drive_config import DriveConfig, Start
from rig.protocol.frame import TAKEN_OVER
from rig.protocol.messages import Command, Keys
from sim.channels import FRAME_HZ, TICK_HZ, TICKS_PER_FRAME
from sim.frame_input import Adjust, EndSession, FrameInput, Retune
from sim.world import World

BUTTON_COMMANDS: dict[str, Command] = {
    "pause": "pause",
    "reset": "reset",
    "flashback": "flashback",
    "feel_up": "feel-up",
    "feel_down": "feel-down",
    "feel_next": "feel-next",
    "marker": "marker",
    **{command.replace("-", "_"): command for command in DIAL_COMMANDS},
}
TICK_NS = 1_000_000_000 // TICK_HZ


class Drive:
    """Calls `publish` with each frame's message, in a pause too.

    The command keys, the menus and the summary belong to the first player, the `host`.
    """

    def __init__(
        self,
        plan: DriveConfig,
        start: Start,
        world: World,
        rigs: Sequence[LiveRig],
        publish: Callable[[bytes], None],
        clock: Clock,
        controller: ControllerLink | None = None,
        authority: Authority | None = None,
    ) -> None:
        self.authority: Authority = authority or LocalWorld(world, plan.taken_over)
        self.world, self.timeline = world, self.authority.timeline
        self.over = False
        self.notices: list[str] = []  # for the caller to take
        seats = [(start, controller), (replace(start, driver=start.second_driver or "wheel"), None)]
        tellers = named_tellers(self.notices.append, len(rigs))
        self.players = [
            Player(index, rig, seats[n][0], world, clock, tellers[n], seats[n][1])
            for n, (index, rig) in enumerate(zip(world.humans, rigs, strict=True))
        ]
        self.host = self.players[0]
        self.markers, self._controller = Markers(), controller
        if plan.hands_off and self.host.rig.emulated:
            self.host.rig.emulated.rim.hands = None
        self._scores = [LapCounter(world, start.laps, index) for index in world.humans]
        self.score = self._scores[0]
        self.stuck = StuckWatch(world) if plan.fast else None
        self._ghost = Ghost(plan.ghost, world.road.length_m) if plan.ghost else None
        self.menu = MenuInput(start.menu)
        self.tunes = TuneSwitch(world, self.host.vehicle_index)
        start_ns = clock.now_ns()
        self.schedule = Schedule(start_ns)
        self._records = {
            each: FrameWriter(start_ns, each.driver == "autopilot", plan.started_unix_ns, plan.fast)
            for each in self.players
        }
        self._publish = publish
        self._ticks = self._work_ns = self._worked_ns = 0
        self._last_frame = None if plan.seconds is None else round(plan.seconds * FRAME_HZ)
        self._tick = 0
        self._pause_wanted = False

    @property
    def paused(self) -> bool:
        return self.authority.paused

    @property
    def incidents(self) -> list[list[int]]:
        """Counts by vehicle and kind."""
        return self.world.race.incidents.tolist() if self.world.race else []

    @property
    def is_in_mid_frame(self) -> bool:
        """Whether this wake-up ran a tick that neither began nor ended a frame, so was light."""
        return self._ticks > 0 and self._tick > 1

    @property
    def wake_ns(self) -> int:
        wake_ns = self.schedule.deadline_ns
        for player in self.players:
            wake_ns = min(wake_ns, player.wake_ns)
        return wake_ns

    def tick(self, now_ns: int) -> None:
        """A wheel's report is answered first; a tick of the world changes the next answer."""
        if self._controller:
            self._controller.listen(now_ns, self.markers, self.notices.append)
        for player in self.players:
            player.rig.poll(now_ns)
            player.tick_force(now_ns)
        self._ticks = self.schedule.take(now_ns)
        if self._ticks:
            self._work_ns, self._worked_ns = self._worked_ns // self._ticks, 0
        for index in range(self._ticks):
            if not self.over:
                late_ns = max(self.schedule.late_ns - index * TICK_NS, 0)
                self._advance(now_ns, late_ns, newest=index == self._ticks - 1)

    def note_work(self, awake_ns: int) -> None:
        """Log how long the last wake-up took, with all that the caller did besides `tick`."""
        self._worked_ns += awake_ns
        for player in self.players:
            if wheel := player.rig.emulated:
                self._worked_ns, wheel.worked_ns = self._worked_ns - wheel.worked_ns, 0

    def press(self, keys: Keys) -> None:
        """Two players on the keys have a hand's side each. One alone has both."""
        on_keys = [each for each in self.players if each.driver == "keyboard"] or [self.host]
        sides = (keys.held, keys.right_hand) if on_keys[1:] else (keys.held | keys.right_hand,)
        for player, held in zip(on_keys, sides, strict=True):
            player.input.keyboard.feed(Keys(held))
        for command in keys.commands:
            self.obey(command)

    def obey(self, command: Command, player: Player | None = None) -> None:
        """The motor obeys at once; the world at the start of its next frame."""
        player = player or self.host
        match command:
            case "arm":
                player.arming.follow_menu(self.menu.is_open)
                player.arming.arm()
            case "arm-second" | "reset-second":
                for second in self.players[1:]:
                    self.obey("arm" if command == "arm-second" else "reset", second)
            case "disarm":
                for each in self.players:
                    each.arming.disarm()
            case "menu" if self.menu.enabled:
                self.menu.toggle()
            case "pause" | "reset" | "flashback" | "tune" if self.menu.is_open:
                pass
            case "pause" | "suspend":
                self._pause_wanted = command == "suspend" or not self._pause_wanted
            case "reset":
                player.wants_reset = True
            case "flashback":
                self.notices += filter(None, [self.authority.flash_back()])
            case "pedals-released":
                for each in self.players:
                    each.rig.mapper.confirm_pedals_released()
            case "marker":
                name = self.markers.add()
                if not (self._controller and self._controller.message):  # or it would hide that
                    self.notices.append(f"Set {name}.")
            case "tune":
                self.tunes.want()
            case "end-session":
                player.commands.append(EndSession())
            case _ if command in DIAL_COMMANDS and not self.paused:
                player.commands.append(Adjust(player.vehicle_index, *DIAL_COMMANDS[command]))
            case "quit" | "menu":
                self.over = True
            case "feel-up" | "feel-down" | "feel-next":
                player.tell(player.feedback.adjust(command.removeprefix("feel-")))
        if self._pause_wanted or self.menu.is_open or self.over:
            for each in self.players:
                each.arming.follow_menu(self.menu.is_open)
                each.pause(True)

    def leave_menu(self, for_good: bool = False) -> None:
        """Drive on after a countdown. If the window is gone for good, the pause goes on instead."""
        self.menu.enabled &= not for_good
        if self.menu.is_open:
            self.menu.close()
            self._pause_wanted = for_good
            self.authority.count_down()

    def _advance(self, now_ns: int, late_ns: int, newest: bool) -> None:
        authority = self.authority
        if self._tick == 0 and self._begin_frame():
            self._show_restored_frame(now_ns)
            return
        for player in self.players:
            player.steer_rad = player.wanted_steer_rad
            if not authority.paused:
                player.steer_rad = authority.steer(player.vehicle_index, player.steer_rad)
        if not authority.paused:
            authority.tick()
            for player in self.players if newest else ():
                player.feel(now_ns, self.world)
        for player, record in self._records.items():
            record.note_tick(
                self._tick,
                player.steer_rad,
                player.feedback,
                late_ns,
                self._work_ns,
                player.take_response_ns(),
            )
        self._tick = (self._tick + 1) % TICKS_PER_FRAME
        if self._tick == 0:
            self._end_frame(now_ns)

    def _begin_frame(self) -> bool:
        """Return whether the world was put back to an earlier state instead."""
        self.menu.next_frame(self.host.rig.mapper.inputs, self._obey_buttons())
        restored = self.authority.begin_frame(self._pause_wanted or self.menu.is_open)
        for player in self.players:
            player.pause(restored or self.paused or self.menu.is_open)
            if not (restored or self.paused):
                self._submit(player)
        return restored

    def _submit(self, player: Player) -> None:
        """A frame takes one command, so that a refusal is known to be that one's."""
        if self.tunes.is_wanted and player is self.host:
            player.commands.append(self.tunes.take())
        command = player.commands.popleft() if player.commands else None
        inputs = FrameInput((player.controls(),), commands=(command,) if command else ())
        if refusal := self.authority.submit(player.vehicle_index, inputs):
            player.tell(refusal)
        elif isinstance(command, Retune):
            self.notices.append(self.tunes.note_fitted())
        elif isinstance(command, Adjust):
            player.tell(describe_dial(command.setting, player.channels))

    def _obey_buttons(self) -> set[str]:
        for player in self.players:
            pressed = player.take_presses()
            player.arming.follow_menu(self.menu.is_open)
            player.arming.next_frame("arm" in pressed)
            for action in filter(pressed.__contains__, BUTTON_COMMANDS):
                opens_menu = action == "pause" and self.menu.enabled
                self.obey("menu" if opens_menu else BUTTON_COMMANDS[action], player)
        return self.host.actions

    def _show_restored_frame(self, now_ns: int) -> None:
        for player, record in self._records.items():
            for tick in range(TICKS_PER_FRAME):
                record.note_tick(tick, 0.0, player.feedback, 0, 0, 0)
        for score in self._scores:
            score.rewind(self.timeline.restored_from == TAKEN_OVER)
        self._end_frame(now_ns)

    def _has_finished(self) -> bool:
        return all(score.is_over for score in self._scores)

    def _end_frame(self, now_ns: int) -> None:
        self.authority.end_frame()
        for score in self._scores:
            score.follow()
        if self.stuck and not self.paused:
            self.stuck.follow()
            self.over |= bool(self.stuck.verdict)
        is_over = self._has_finished()
        for player, record in self._records.items():
            player.end_frame()
            record.finish(
                now_ns,
                self.timeline,
                self.paused,
                player,
                self.markers,
                self._ghost.pose(player.channels) if self._ghost else None,
                self.schedule.lost_ticks,
            )
        out_of_time = self._last_frame is not None and self.timeline.frame >= self._last_frame
        if is_over and self.menu.enabled:
            self.menu.show_results()
            for player in self.players:
                player.arming.end_of_race()
        else:
            self.over = self.over or is_over or out_of_time
        rig_rows = [record.bytes for record in self._records.values()]
        self._publish(b"".join((*rig_rows, self.authority.newest())))
        if self._controller:
            self._controller.note_frame_sent()
