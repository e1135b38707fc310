"""What reaches each emulated motor from the road and from sliding tyres, in whole drives."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

from calibration.profile.editing import save_changes
from calibration.profile.store import profile_path
from drivers.emulated.model import wheel_models
from drivers.emulated.wheel import emulated_identity
from drivers.safety.gate import GateState
from rig.protocol.frame import GATE_STATES
from sim.channels import TICKS_PER_FRAME
from sim.controls import Controls
from sim.manoeuvres import Cruise
from sim.spec import Entry, WorldSpec
from sim.track.spec import Zone
from tests.rig.loop.virtual import VirtualDrive
from tests.sim.driving import CARS, car, some, straight

WHEELS = ["gear", "belt", "direct"]
SAMPLE_HZ = 1000
SOFT_CAR = Path(__file__).parents[2] / "sim" / "samples" / "soft.toml"


class Straight(VirtualDrive):
    """An armed wheel whose hands keep the car at one offset, and whose feet hold its speed."""

    def __init__(self, wheel, speed_mps, name="marlin", offset_m=0.0, assists=None, **track):
        road = straight(8000.0, **{"roughness": 1.0} | track)
        entry = Entry(car(name), assists=assists)
        super().__init__(emulate=wheel, world=WorldSpec((entry,), road))
        self.pedals, self._offset_m = (0.0, 0.0), offset_m
        self.drive.host.input.autopilot = None
        self.drive.host.controller = SimpleNamespace(
            controls=self._controls, steer_rad=None, torque_nm=0.0, has_controls=False
        )
        self.drive.obey("arm")
        while self.gate.state is not GateState.LIVE:
            assert self.run(0.1).world.frame < 600
        while self.world.states.ticks[0] % TICKS_PER_FRAME:
            self.run(0.001)
        self.world.place(0, 0.0, offset_m, speed_mps=speed_mps)
        self.pedals, self._cruise, self._speed_mps = None, Cruise(self.world), speed_mps
        self.run(1.0)

    def _controls(self, now_ns, drivers_own):
        row = self.world.cars[0]
        if hands := self.wheel.rim.hands:
            aim_rad = -0.01 * (row["offset_m"] - self._offset_m) - 0.25 * row["yaw_rad"]
            hands.target_rad = float(0.45 * aim_rad * self.world.entries[0].car.steering.ratio)
        return Controls(0.0, *self.pedals or self._cruise.pedals(self._speed_mps))

    def motor_nm(self, seconds):
        """Return the torque that the motor makes, evenly sampled. The car's is left in `car_nm`."""
        trace, feedback = [], self.drive.host.feedback

        def sample():
            trace.append((self.clock.now_ns() / 1e9, self.wheel.torque_nm, feedback.parts.car_nm))

        self.run(seconds, sample)
        times_s, *torques_nm = np.array(trace).T
        even = np.searchsorted(times_s, np.arange(times_s[0], times_s[-1], 1 / SAMPLE_HZ), "right")
        motor_nm, self.car_nm = (each[even - 1] for each in torques_nm)
        return motor_nm


def calibrate(wheel, minimum_force_nm):
    identity = emulated_identity(wheel_models()[wheel])
    measured = {
        "usb_id": identity.usb_id,
        "serial": identity.serial,
        "minimum_force_nm": minimum_force_nm,
        "measured_at_peak_nm": wheel_models()[wheel].peak_torque_nm,
    }
    save_changes(profile_path(f"emulated-{wheel}"), {("wheel", k): v for k, v in measured.items()})


def in_band(torque_nm, low_hz=8.0, high_hz=60.0):
    spectrum, hz = np.fft.rfft(torque_nm), np.fft.rfftfreq(len(torque_nm), 1 / SAMPLE_HZ)
    return np.fft.irfft(spectrum * ((hz >= low_hz) & (hz <= high_hz)), len(torque_nm))


@pytest.mark.parametrize("name", some(CARS, ["marlin"]))
@pytest.mark.parametrize("wheel", WHEELS)
def test_at_100_kmh_asphalt_is_felt_and_dirt_and_kerbs_three_times_as_much(wheel, name):
    def share(**where):
        rig = Straight(wheel, 100 / 3.6, name, **where)
        torque_nm = rig.motor_nm(4.0)
        assert rig.gate.state is GateState.LIVE
        return in_band(torque_nm).std() / rig.gate.cap_nm

    kerb = {"zones": (Zone(from_m=0, to_m=8000, kerb=True),)}
    offset_m = 6.5 - 0.5 * car(name).front.track_m
    asphalt, dirt, kerb = share(), share(surface="dirt"), share(offset_m=offset_m, **kerb)
    print(f"{wheel} {name}: {asphalt:.1%}, dirt {dirt / asphalt:.1f}x, kerb {kerb / asphalt:.1f}x")

    assert 0.02 <= asphalt <= 0.06
    assert dirt >= 3.0 * asphalt
    # The light, stiff open-wheeler feels so much of plain asphalt that a kerb stands out less.
    assert kerb >= (2.0 if name == "peregrine" else 3.0) * asphalt


@pytest.mark.parametrize("kmh", some([10, 30, 60, 100, 150, 200, 260], [30, 200]))
@pytest.mark.parametrize("name", some(["marlin", "wren", "peregrine", "gnat"], ["marlin"]))
@pytest.mark.parametrize("wheel", WHEELS)
def test_a_rim_released_on_a_straight_stays_calm(wheel, name, kmh):
    top_kmh = {"wren": 200, "gnat": 140}.get(name, kmh)
    rig = Straight(wheel, min(kmh, top_kmh) / 3.6, name, width_m=400.0)
    rig.wheel.rim.hands = None
    swing_deg = np.degrees(np.abs(rig.run(6.0).channel("steer_rad")[-360:]).max())
    print(f"{wheel} {name} {kmh}: {swing_deg:.2f} deg")

    assert rig.gate.state is GateState.LIVE and swing_deg < 2.0


@pytest.mark.parametrize("kmh", some([30, 100, 200], [100]))
@pytest.mark.parametrize("wheel", ["gear", "belt"])
def test_it_stays_calm_with_its_dead_band_made_up(wheel, kmh):
    model = wheel_models()[wheel]
    calibrate(wheel, model.friction_nm)
    rig = Straight(wheel, kmh / 3.6, width_m=400.0)
    rig.wheel.rim.hands = None
    swing_deg = np.degrees(np.abs(rig.run(6.0).channel("steer_rad")[-360:]).max())
    print(f"{wheel} {kmh}, calibrated: {swing_deg:.2f} deg")

    assert rig.channel("torque_deadband_nm").any()
    assert rig.gate.state is GateState.LIVE and swing_deg < 2.0


@pytest.mark.parametrize("wheel", some(WHEELS, ["gear"]))
@pytest.mark.parametrize(
    ("assists", "speed_mps", "pedals", "hz"),
    [((), 45.0, (0.0, 1.0), 23), (("abs",), 45.0, (0.0, 1.0), 12), ((), 3.0, (1.0, 0.0), 34)],
    ids=["lock-up", "abs", "wheelspin"],
)
def test_each_kind_of_slip_has_a_judder_of_its_own(wheel, assists, speed_mps, pedals, hz):
    rig = Straight(wheel, speed_mps, assists=assists, surface="wet-asphalt", width_m=400.0)
    rolling_nm = in_band(rig.motor_nm(1.0), hz - 2, hz + 2).std()
    rig.pedals = pedals
    sliding_nm = rig.run(0.5).motor_nm(1.0)

    assert in_band(sliding_nm, hz - 2, hz + 2).std() > max(3.0 * rolling_nm, 0.04 * rig.gate.cap_nm)


@pytest.mark.parametrize(("dead_share", "known"), [(0.0, True), (0.12, True), (0.12, False)])
def test_fine_detail_survives_an_8_bit_motor_and_a_known_dead_band(monkeypatch, dead_share, known):
    curve = ((-1.0, -1.0), (-dead_share, 0.0), (dead_share, 0.0), (1.0, 1.0))
    coarse = replace(wheel_models()["gear"], force_bits=8, force_curve=curve if dead_share else ())
    monkeypatch.setitem(wheel_models(), "gear", coarse)
    calibrate("gear", known * dead_share * coarse.peak_torque_nm)
    rig = Straight("gear", 100 / 3.6)
    felt_nm, meant_nm = in_band(rig.motor_nm(4.0)), in_band(rig.car_nm)

    kept = felt_nm.std() / meant_nm.std()
    if known:
        alike = max(np.corrcoef(np.roll(felt_nm, -late), meant_nm)[0, 1] for late in range(30))
        print(f"dead band {dead_share}: {kept:.0%} kept, correlation {alike:.2f}")
        assert 0.7 < kept < 1.3 and alike > 0.85
    else:
        assert kept < 0.3


@pytest.mark.parametrize(
    ("wheel", "name", "track"),
    some(
        [(w, "marlin", t) for w in WHEELS for t in ("oval", "larkhill", "canyon", "forest-stage")]
        + [("direct", name, track) for name in CARS for track in ("oval", "larkhill")],
        [("gear", "marlin", "oval"), ("direct", "peregrine", "oval"), ("direct", "mule", "oval")],
    ),
)
def test_under_five_percent_of_a_lap_clips(wheel, name, track):
    rig = VirtualDrive(emulate=wheel, car=name, track=track, laps=1)
    rig.drive.obey("arm")
    feedback = rig.run(400.0).drive.host.feedback
    clipped = feedback.clipped_ticks / feedback.armed_ticks
    used = np.quantile(np.abs(rig.channel("torque_tyre_nm")), 0.97) / rig.gate.cap_nm
    print(f"{wheel} {name} {track}: {clipped:.1%} clipped, the tyres take {used:.0%} of the cap")

    assert rig.channel("last_lap_valid")[-1] and rig.gate.state is not GateState.FAULTED
    assert clipped < 0.05
    assert used > 0.4 or track == "forest-stage"  # Dirt is light, as it should be.


@pytest.mark.parametrize("wheel", some(WHEELS, ["direct"]))
def test_the_autopilot_laps_on_soft_tyres_through_an_armed_wheel(wheel):
    rig = VirtualDrive(emulate=wheel, car=str(SOFT_CAR), laps=1)
    rig.drive.obey("arm")
    rig.run(200.0)

    assert rig.channel("last_lap_valid")[-1] and GATE_STATES.index("faulted") not in rig.channel(
        "gate"
    )
