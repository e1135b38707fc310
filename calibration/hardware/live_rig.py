"""The devices of a drive: read into one set of inputs, with the wheel's motor behind its gate.

This is the tick's side. Whatever may wait on a device is the hot-plug thread's work.
"""

import math
import sys
from collections.abc import Callable

from calibration.controls.mapper import Mapper
from calibration.controls.throttle_watch import ThrottleWatch
from calibration.hardware.base_thread import BaseThread, DriverChanged, RangeChanged
from calibration.hardware.connected import OpenDevice
from calibration.hardware.hotplug_thread import Attached, HotplugThread, News
from calibration.hardware.open_motor import about_gain, open_emulated_gate, usable_gain
from calibration.hardware.selection import RigConfig
from calibration.profile.schema import DEFAULT_RANGE_DEG, WHEEL_KEY, Profile
from drivers.clock import Clock, RealClock
from drivers.device import AXIS, DeviceError, DeviceGone, Event
from drivers.emulated.model import wheel_models
from drivers.emulated.wheel import EmulatedWheel
from drivers.input.evdev import EvdevInput
from drivers.safety.gate import Gate
from drivers.safety.guardian_link import GuardianLink
from drivers.safety.movement_watch import AT_STOP_SHARE

# The longest that a tick waits for another thread to give up the GIL. Python's default is 5 ms.
SWITCH_INTERVAL_S = 0.0005
FIRST_LED_AT, ALL_LEDS_AT = 0.7, 0.97  # shares of the redline


class LiveRig:
    def __init__(
        self, config: RigConfig, guardian: GuardianLink | None, tell: Callable[[str], None]
    ) -> None:
        self.mapper = Mapper(config.profile)
        self.throttle_watch = ThrottleWatch()
        self.gate: Gate | None = None
        self.emulated: EmulatedWheel | None = None
        self.config, self._guardian, self._tell = config, guardian, tell
        self._hotplug: HotplugThread | None = None
        self._base_thread: BaseThread | None = None
        self._attached: dict[str, Attached] = {}
        self._latest: dict[str, dict[tuple[int, int], Event]] = {}  # of devices that have spoken
        self._lost: set[str] = set()
        self._range_deg: float | None = None
        self.range_trouble = ""  # why there must be no force, if there is a reason
        self.descriptors: list[int] = []  # readable once the wheel has reported
        self._unanswered_ns: int | None = None
        # Hears each device's raw events by its key, and None when that device is lost.
        self.listener: Callable[[str, list[Event] | None], None] | None = None

    @property
    def missing(self) -> int:
        """How many devices have been lost and are not back."""
        return len(self._lost)

    @property
    def range_deg(self) -> float:
        return self._range_deg or self.config.profile.wheel.range_deg or DEFAULT_RANGE_DEG

    def input_descriptors(self) -> list[int]:
        """Return one for each device that can be waited on, be it the wheel or not."""
        devices = (attached.device.input for attached in self._attached.values())
        return [device.fileno() for device in devices if isinstance(device, EvdevInput)]

    def open(self, clock: Clock) -> None:
        config = self.config
        if config.emulate:
            self.emulated = EmulatedWheel(wheel_models()[config.emulate], clock)
            self.gate = open_emulated_gate(
                self.emulated, config.profile, config.torque, self._guardian
            )
            self._attached[WHEEL_KEY] = Attached(WHEEL_KEY, OpenDevice(self.emulated, self.gate))
        elif config.is_real:
            if not isinstance(clock, RealClock):
                raise DeviceError("real devices are never driven faster than real time")
            sys.setswitchinterval(SWITCH_INTERVAL_S)
            self._hotplug = HotplugThread(config, self._guardian)
            self._hotplug.start()
            self._take_news(self._hotplug)

    def poll(self, now_ns: int) -> None:
        """Read every device."""
        if self._hotplug and self._hotplug.news:
            self._take_news(self._hotplug)
        reported = []
        for attached in tuple(self._attached.values()):
            try:
                if events := attached.device.input.poll(now_ns):
                    self._feed(attached, events)
                    reported.append(attached.key)
            except DeviceGone as error:
                self._lose(attached, error)
        self._heed_silence(now_ns, reported)
        if self._base_thread:
            self._base_thread.steer_rad = self.mapper.inputs.steer_rad

    def take_unanswered_ns(self) -> int | None:
        """Return the time of the wheel's oldest report since the last call, if it has sent one."""
        since_ns, self._unanswered_ns = self._unanswered_ns, None
        return since_ns

    def raw(self, axis: str) -> int:
        """Return a control's last reading before calibration, or 0 if there is none."""
        bound = getattr(self.mapper.profile.axes, axis)
        event = self._latest.get(bound.device, {}).get((AXIS, bound.code)) if bound else None
        return min(event.value, 2**31 - 1) if event else 0

    def show_revs(self, share_of_redline: float) -> None:
        if self._base_thread:
            self._base_thread.revs = (share_of_redline - FIRST_LED_AT) / (
                ALL_LEDS_AT - FIRST_LED_AT
            )

    def close(self) -> None:
        if self.gate:
            self.gate.close()
        attached, self._attached = self._attached, {}
        if self._hotplug is None:
            for each in attached.values():
                each.close()
            return
        self._hotplug.close()
        while self._hotplug.news:
            if isinstance(line := self._hotplug.news.popleft(), str):
                self._tell(line)

    def _heed_silence(self, now_ns: int, reported: list[str]) -> None:
        mapper, watch, gate = self.mapper, self.throttle_watch, self.gate
        throttle = mapper.profile.axes.throttle
        watch.follow_brake(mapper.inputs.brake)
        watch.follow_arming(gate is not None and gate.armed)
        for key, attached in self._attached.items():
            device = attached.device
            if device.gate and device.input.streaming is False and device.gate.armed:
                device.gate.fault("the wheel stopped reporting")
            if throttle and key == throttle.device:
                if device.gate and _is_free(device.gate):
                    watch.follow_push(now_ns, device.gate.sent_nm)
                is_stale = watch.judge(now_ns, key in reported, device.input.streaming)
                mapper.set_throttle_stale(is_stale)

    def _take_news(self, hotplug: HotplugThread) -> None:
        while hotplug.news:
            self._heed(hotplug.news.popleft())

    def _heed(self, news: News) -> None:
        if isinstance(news, Attached):
            self._take(news)
        elif isinstance(news, RangeChanged):
            self._set_range(news.range_deg, news.trouble)
        elif isinstance(news, DriverChanged):
            self._follow_driver(news)
        elif isinstance(news, Profile):
            self._rebind(news)
        elif isinstance(news, str):
            self._tell(news)
        else:
            raise news

    def _take(self, attached: Attached) -> None:
        self._attached[attached.key] = attached
        if attached.base_thread:
            self.gate, self._base_thread = attached.device.gate, attached.base_thread
            self._set_range(attached.base_thread.range_deg, attached.base_thread.trouble)
            if self.gate and self.gate.base.gain < 1.0:
                self._tell(about_gain(self.gate.base.gain))
        if attached.device.gate and isinstance(attached.device.input, EvdevInput):
            self.descriptors = [attached.device.input.fileno()]
        if attached.device.input.ranges:  # A serial board is not there until it speaks.
            self._note_return(attached)

    def _note_return(self, attached: Attached) -> None:
        if attached.key in self._lost:
            self._lost.remove(attached.key)
            self._tell(f"{attached.device.identity.name} is back.")

    def _set_range(self, range_deg: float, trouble: str) -> None:
        self._range_deg = range_deg
        self.range_trouble = trouble
        self.mapper.set_range_deg(range_deg)
        if self.gate:
            self.gate.set_range(math.radians(range_deg))

    def _follow_driver(self, news: DriverChanged) -> None:
        if self.gate and news.gain is not None and usable_gain(news.gain) != self.gate.base.gain:
            self.gate.set_gain(usable_gain(news.gain))
            self._tell(about_gain(self.gate.base.gain))
        for attached in self._attached.values():
            if attached.base_thread:
                attached.device.pedal_settings = news.pedals
                self.mapper.set_pedal_settings(attached.key, news.pedals)

    def _attach_controls(self, attached: Attached) -> None:
        self.mapper.attach(attached.key, attached.device.input.ranges)
        self.mapper.set_pedal_settings(attached.key, attached.device.pedal_settings)

    def _feed(self, attached: Attached, events: list[Event]) -> None:
        latest = self._latest.get(attached.key)
        if latest is None:
            # Not sooner: the mapper takes its first events as how things stood, not as acts.
            latest = self._latest[attached.key] = {}
            self._attach_controls(attached)
            self._note_return(attached)
        if attached.device.input.grabbed and not attached.told_of_grab:
            attached.told_of_grab = True
            self._tell(
                f"Another program has grabbed {attached.device.identity.name}, so it is now read "
                "by asking, which is a little coarser. `rig doctor` names the program."
            )
        if attached.device.gate and self._unanswered_ns is None:
            self._unanswered_ns = events[0].time_ns
        for event in events:
            latest[event.kind, event.code] = event
        self.mapper.feed(attached.key, events)
        if self.listener:
            self.listener(attached.key, events)

    def _rebind(self, profile: Profile) -> None:
        self.mapper = Mapper(profile)
        if self._range_deg:
            self.mapper.set_range_deg(self._range_deg)
        for key, latest in self._latest.items():
            self._attach_controls(self._attached[key])
            self.mapper.feed(key, latest.values())

    def _lose(self, attached: Attached, error: DeviceGone) -> None:
        del self._attached[attached.key]
        self._latest.pop(attached.key, None)
        self.mapper.detach(attached.key)
        if self.listener:
            self.listener(attached.key, None)
        if attached.key not in self._lost:
            self._lost.add(attached.key)
            self._tell(str(error))
            # Whatever it was, the driver's hands are about to be on a cable and not the rim.
            if self.gate and self.gate.armed:
                self.gate.disarm()
        if attached.device.gate or attached.base_thread:
            self.gate, self._base_thread, self.descriptors = None, None, []
        if self._hotplug:
            self._hotplug.discard(attached)
        else:
            attached.close()


def _is_free(gate: Gate) -> bool:
    """At an end stop, as in a doughnut, no torque need move the rim."""
    return abs(gate.rim.angle_rad) < AT_STOP_SHARE * gate.base.range_rad / 2.0
