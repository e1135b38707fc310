"""One seat of a drive: its devices, its gate and guardian, its arming and its force loop."""

from collections import deque
from collections.abc import Callable

from calibration.hardware.live_rig import LiveRig
from drivers.clock import Clock
from drivers.safety.force_loop import ForceLoop, RimState
from drivers.safety.gate import GateState
from rig.ffb.feedback import Feedback
from rig.ffb.sources import summed_sources
from rig.loop.arming import Arming
from rig.loop.controller_link import ControllerLink
from rig.loop.driver_input import DriverInput
from rig.protocol.drive_config import Start
from sim.controls import Controls
from sim.frame_input import WorldCommand
from sim.world import World

NEVER_NS = 1 << 62


def named_tellers(tell: Callable[[str], None], players: int) -> list[Callable[[str], None]]:
    """Return each player's way to give a notice. With two, it says whom it is for."""

    def teller(number: int) -> Callable[[str], None]:
        return lambda text: tell(f"Player {number}: {text}")

    return [tell] if players == 1 else [teller(number + 1) for number in range(players)]


class Player:
    def __init__(
        self,
        vehicle_index: int,
        rig: LiveRig,
        start: Start,
        world: World,
        clock: Clock,
        tell: Callable[[str], None],
        controller: ControllerLink | None = None,
    ) -> None:
        profile, car = rig.config.profile, world.entries[vehicle_index].car
        self.vehicle_index, self.rig, self.tell = vehicle_index, rig, tell
        self.driver = start.driver
        self.channels = world.channels(vehicle_index)
        self.arming = Arming(rig, start.menu != "none", tell)
        self.input = DriverInput(start.driver, world, vehicle_index, rig)
        self.feedback = Feedback(
            profile.feel.for_car(car.name),
            profile.wheel,
            world.reference_torque_nm(vehicle_index),
            world.lock_rad(vehicle_index),
            world.reference_torque_nm(vehicle_index, on_track=True),
        )
        self.actions: set[str] = set()  # the wheel's buttons that are down in this frame
        self.controller = controller
        self.drivers_controls = Controls()  # of this frame, whatever a controller made of them
        self.column_torque_nm = 0.0
        self.wants_reset = False
        self.commands: deque[WorldCommand] = deque()  # waiting for a frame that moves
        self.steer_rad = 0.0  # as the world took it at the last tick
        self._source, self._clock = summed_sources(self.feedback, controller), clock
        self._redline_rpm = car.engine.redline_rpm
        self._loop: ForceLoop | None = None
        self._answered_ns = 0  # the time of the last angle that got its torque
        self._response_ns, self._placings = 0, self._count_placings()

    @property
    def wake_ns(self) -> int:
        """When the force loop next needs a tick, unless a device's descriptor wakes it sooner."""
        if self._loop is None:
            return NEVER_NS
        wheel = self.rig.emulated
        return min(self._loop.deadline_ns, wheel.next_report_ns if wheel else NEVER_NS)

    def controls(self) -> Controls:
        """Return the next frame's controls."""
        reset, self.wants_reset = self.wants_reset, False
        self.drivers_controls = controls = self.input.controls(self.actions, reset)
        return (
            self.controller.controls(self._clock.now_ns(), controls)
            if self.controller
            else controls
        )

    @property
    def wanted_steer_rad(self) -> float:
        taken_rad = self.controller.steer_rad if self.controller else None
        return self.input.steer_rad if taken_rad is None else taken_rad

    def take_presses(self) -> set[str]:
        """At the start of a frame: return the buttons that have gone down since the last."""
        before, self.actions = self.actions, set(self.rig.mapper.take_actions())
        return self.actions - before

    def tick_force(self, now_ns: int) -> None:
        gate, inputs = self.rig.gate, self.rig.mapper.inputs
        if gate is None:
            self._loop = None
            return
        if self._loop is None or self._loop.gate is not gate:
            self._loop = ForceLoop(gate, self._source)
        if inputs.steer_time_ns == self._answered_ns:
            self.rig.take_unanswered_ns()  # A report of the pedals alone asks for no torque.
        if self._loop.is_due(now_ns, inputs.steer_time_ns):
            self.arming.enforce()
            self.feedback.fit_to(gate)
            self._loop.tick(now_ns, inputs.steer_rad, inputs.steer_time_ns)
            self.feedback.asked_nm = self._loop.asked_nm
            if not gate.withheld and (since_ns := self.rig.take_unanswered_ns()) is not None:
                waited_ns = self._clock.now_ns() - since_ns if gate.state is GateState.LIVE else 0
                self._response_ns = max(self._response_ns, waited_ns)
                self._answered_ns = inputs.steer_time_ns

    def take_response_ns(self) -> int:
        """Return the longest that a report has waited for its torque since the last call, or 0."""
        response_ns, self._response_ns = self._response_ns, 0
        return response_ns

    def feel(self, now_ns: int, world: World) -> None:
        """Take a tick of the world. With no motor the force is still worked out, for the log."""
        column = world.feel(self.vehicle_index)
        self.column_torque_nm = column.tyre_nm
        self.feedback.follow(now_ns - round(world.feel_age_s * 1e9), column)
        if self.rig.gate is None:
            self.feedback.fit_to(None)
            self.feedback.force(now_ns, RimState())

    def pause(self, paused: bool) -> None:
        if gate := self.rig.gate:
            gate.pause(paused)
        if paused:
            self.feedback.rest()

    def end_frame(self) -> None:
        before, self._placings = self._placings, self._count_placings()
        if self._placings != before and self.rig.gate:
            self.rig.gate.ramp_again()
        self.rig.show_revs(self.channels["engine_rpm"][0] / self._redline_rpm)

    def _count_placings(self) -> tuple[int, int, int]:
        """Return what changes whenever the vehicle is picked up and put down."""
        channels = self.channels
        return channels["resets"][0], channels["race_round"][0] or 1, channels["session"][0]
