"""The force step: the base's rating, the user's word to arm, and the hands-off measurement."""

import math
from typing import NamedTuple

from msgspec.structs import replace

from calibration.controls.axes import SteeringAxis
from calibration.force.free_rim import TICKS_PER_S
from calibration.force.measure import Measurement, find_polarity, measure
from calibration.force.measured_rim import AngleReport, MeasuredRim, MeasurementFailed, TooLively
from calibration.guided.readings import ENTER, KEEP_CLEAR, Axis, Bar, Prompt, Readings
from calibration.guided.session import Session
from calibration.hardware.open_motor import nameplate, peak_torque_nm
from calibration.profile.draft import Channel
from calibration.profile.schema import Profile, Wheel
from drivers.device import AXIS, AxisRange, DeviceError, DeviceGone, Identity
from drivers.safety.gate import SAFE_CAP_NM, UNKNOWN_PEAK_NM

ARM, KEEP = "a", "k"
START_WITHIN_RAD = math.radians(20.0)
LEAST_RANGE_DEG = 170.0
BACKSPACES = ("\x7f", "\b")


class _Outcome(NamedTuple):
    polarity: int | None = None
    measurement: Measurement | None = None
    doubts_rating: bool = True
    gain: float = 1.0  # of the kernel driver


def measure_force(session: Session) -> None:
    channel, profile = session.steering_channel(), session.draft.profile
    if channel is None:
        return session.tell("Force: not measured, since nothing steers.")
    if why_not := session.hardware.why_no_force(channel.device):
        return session.tell(f"Force: not measured, since {why_not}.")
    range_deg = session.range_deg()
    if range_deg < LEAST_RANGE_DEG:
        return session.tell("Force: not measured, since the wheel must turn at least 180 degrees.")
    stated_nm, outcome = profile.wheel.peak_torque_nm, _Outcome()
    while outcome.measurement is None:
        if outcome.doubts_rating:
            stated_nm = session.peak_torque_nm or _ask_rating(
                session.readings, channel.device, stated_nm
            )
        peak_nm = peak_torque_nm(nameplate(channel.device), stated_nm)
        if stated_nm and peak_nm > stated_nm:
            session.tell(f"No base with this id is rated under {peak_nm:g} Nm, so that is used.")
        cap_nm = min(profile.wheel.max_torque_nm or SAFE_CAP_NM, SAFE_CAP_NM, peak_nm)
        unmeasured = replace(
            profile, wheel=Wheel(range_deg=range_deg, peak_torque_nm=peak_nm, max_torque_nm=cap_nm)
        )
        encoder = _wait_for_arming(
            session.readings, channel, unmeasured, outcome.polarity is not None
        )
        if encoder is None:
            break
        outcome = _try_measuring(session, channel.device, unmeasured, encoder)
        if outcome.doubts_rating:
            session.peak_torque_nm = None
    assert profile.axes.steering and outcome.polarity
    session.draft.own_wheel(channel.device)
    polarity = outcome.polarity * profile.axes.steering.direction
    session.draft.set(("wheel", "polarity"), polarity or None)
    direction = "normal" if outcome.polarity == 1 else "reversed (allowed for)"
    if outcome.measurement is None:
        # Nothing has tried the rating, and too low a one would lift the cap of every drive.
        return session.tell(f"Force: {direction}. Nothing else is kept, not even the rating.")
    session.draft.set(("wheel", "peak_torque_nm"), peak_nm if stated_nm else None)
    return _keep(session, outcome.measurement, peak_nm * outcome.gain, direction)


def _ask_rating(readings: Readings, identity: Identity, saved_nm: float | None) -> float | None:
    """Return the rated torque as the user gives it, or None to go by the table."""
    ratings_nm = nameplate(identity).torques_nm
    if len(set(ratings_nm)) == 1:
        return saved_nm
    known = (
        f" Bases with its id: {', '.join(f'{nm:g}' for nm in ratings_nm)}." if ratings_nm else ""
    )
    text = (
        f"Type the rated peak torque of {identity.name} in Nm, from its label or manual.{known} "
        "Too low a figure makes every force stronger than it should be."
    )
    default = (
        f"keep {saved_nm:g}" if saved_nm else f"assume {max(ratings_nm or [UNKNOWN_PEAK_NM]):g}"
    )
    readings.ask(Prompt("rating", "", text, ((ENTER, f"done (with no figure: {default})"),)))
    typed = ""
    readings.bars = lambda: [Bar("Peak torque, Nm", None, f"{typed}_", True)]
    for _ in readings.watch():
        if readings.key == ENTER and not typed:
            break
        if readings.key == ENTER:
            if typed.count(".") <= 1 and 0.5 <= float(f"0{typed}") <= 100.0:
                return float(typed)
            typed, readings.note = "", "Give a figure from 0.5 to 100."
        elif readings.key in BACKSPACES:
            typed = typed[:-1]
        elif readings.key and readings.key in "0123456789.," and len(typed) < 8:
            typed += readings.key.replace(",", ".")
    return saved_nm


def _try_measuring(
    session: Session, wheel: Identity, profile: Profile, encoder: "_Encoder"
) -> _Outcome:
    gate = None
    encoder.announce("starting")
    try:
        with session.hardware.gate(wheel, profile) as gate:
            gate.forget_polarity()  # Whatever the table says, it is measured.
            clock = session.readings.clock
            rim = MeasuredRim(gate, clock, encoder.sense, encoder.report(), encoder.jitter_rad)
            gate.arm()
            encoder.announce("direction")
            return _Outcome(
                find_polarity(rim), measure(rim, encoder.announce), False, gate.base.gain
            )
    except DeviceGone:
        raise
    except (MeasurementFailed, DeviceError) as error:
        session.tell(f"The motor is off: {str(error).rstrip('.')}.")
        polarity = gate.polarity if gate else None  # The gate forgets one that it doubts.
        return _Outcome(polarity, None, polarity is None or isinstance(error, TooLively))


class _Encoder:
    def __init__(self, readings: Readings, axis: Axis, profile: Profile) -> None:
        assert profile.axes.steering and profile.wheel.range_deg
        self._readings, self._axis = readings, axis
        self._steering = SteeringAxis(profile.axes.steering, AxisRange(axis.low, axis.high))
        self._half_range_rad = math.radians(profile.wheel.range_deg) / 2.0
        self.jitter_rad = 0.0

    def angle_rad(self, raw: int) -> float:
        return self._steering.share(raw) * self._half_range_rad

    def report(self) -> AngleReport:
        return AngleReport(self._readings.clock.now_ns(), self.angle_rad(self._axis.value))

    def learn_jitter(self) -> None:
        count_rad = abs(self.angle_rad(1) - self.angle_rad(0))
        self.jitter_rad = min((2.0 * self._axis.noise(0.3) + 1.1) * count_rad, math.radians(1.0))

    def announce(self, stage: str) -> None:
        text = f"Keep clear: the wheel is moving by itself ({stage})."
        self._readings.console.ask(self._readings.title, Prompt(KEEP_CLEAR, stage, text))

    def sense(self) -> tuple[int, list[AngleReport]]:
        readings, (device, code) = self._readings, self._axis.channel
        now_ns = readings.tick(TICKS_PER_S)
        if readings.key or readings.pressed:
            raise MeasurementFailed("you stopped it")
        return now_ns, [
            AngleReport(event.time_ns, self.angle_rad(event.value))
            for identity, events in readings.events
            if identity == device
            for event in events
            if event.kind == AXIS and event.code == code
        ]


def _wait_for_arming(
    readings: Readings, channel: Channel, profile: Profile, may_keep: bool
) -> _Encoder | None:
    """Return None if the user settles for the direction that an earlier try found."""
    cap_nm, peak_nm = profile.wheel.max_torque_nm, profile.wheel.peak_torque_nm
    assert cap_nm and peak_nm
    text = (
        "The motor will now turn the wheel by itself for about 20 seconds, up to an eighth of a "
        f"turn each way, with at most {cap_nm:g} Nm: {cap_nm / peak_nm:.0%} of the full force of "
        f"a base rated {peak_nm:g} Nm. Set it straight, let go, and keep hands, sleeves and cables "
        "clear."
    )
    readings.bars = readings.raw_bars
    keys = ((ARM, "arm the motor and measure"), (KEEP, "keep only the direction of the force"))[
        : 1 + may_keep
    ]
    readings.ask(Prompt("let_go", "", text, keys))
    while readings.wait_for_key(*dict(keys)) == ARM:
        axis = readings.axes.get(channel)
        encoder = _Encoder(readings, axis, profile) if axis else None
        if encoder is None:
            readings.ask_again(f"The wheel has not reported yet: turn it a little. {text}")
        elif abs(encoder.report().angle_rad) > START_WITHIN_RAD:
            readings.ask_again(f"The wheel is not straight. {text}")
        else:
            readings.pressed.clear()
            readings.clock.was_suspended()  # Only a sleep from here on counts.
            encoder.learn_jitter()
            return encoder
    return None


def _keep(session: Session, result: Measurement, peak_nm: float, direction: str) -> None:
    fit, draft = result.mechanics, session.draft
    figures = {
        "minimum_force_nm": round(result.minimum_force_nm, 3),
        "friction_nm": round(fit.friction_nm, 3),
        "inertia_kg_m2": round(fit.inertia_kg_m2, 4),
        "delay_s": round(fit.delay_s, 4),
        "measured_at_peak_nm": peak_nm,
    }
    for key, value in figures.items():
        draft.set(("wheel", key), value)
    session.tell(
        f"Force: {direction}, "
        f"minimum {result.minimum_force_nm:.2f} Nm ({result.minimum_force_nm / peak_nm:.1%}), "
        f"friction {fit.friction_nm:.2f} Nm, inertia {fit.inertia_kg_m2:.3f} kg m2, "
        f"delay {1000 * fit.delay_s:.1f} ms, "
        f"linear within {fit.nonlinearity:.0%} up to {fit.tested_nm:.1f} Nm."
    )
    if "force_curve" in draft.tables["wheel"]:
        session.tell(
            "The profile's force_curve goes before this minimum force until you remove it."
        )
