import contextlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.controls.axes import SteeringAxis
from calibration.hardware.open_motor import TorqueOptions, limits
from calibration.profile.curves import interpolate
from calibration.profile.document import Document
from calibration.profile.editing import changed_tables
from calibration.profile.importers import lut
from calibration.profile.importers.formats import import_file
from calibration.profile.layering import layer
from calibration.profile.schema import ProfileError, Safety, Wheel
from calibration.profile.store import empty_document
from drivers.device import AxisRange, Identity
from tests.calibration.profile.test_editing import SAMPLE
from tests.calibration.rigs import G29, profile_of

LUT = "0|0\n0.1|0.2\n0.5|0.55\n1.0|1.0\n"
STEP_LOG = "force, startX, endX, deltaX, deltaXDeg\n0, 0, 0, 0, 0\n" + "".join(
    f"{force}, 0, {round(degrees / 0.045)}, {round(degrees / 0.045)}, {degrees:.6f}\n"
    for force, degrees in [(400, 1.5), (800, 0.3), (1200, 2.5), (5000, 150), (10000, 170)]
)
OVERSTEER = "[DEFAULT]\nrange = 540\nff_gain = 80\nspring_level = 30\n"
PEDAL = "1,0,120,135,5368545,5368545"
HATS = "1,0,0,0,536854528,536854528,0,0"
JSCAL = f"jscal -s 6,1,0,32000,32100,16777,16777,{PEDAL},{PEDAL},{PEDAL},{HATS}\n"
SAMPLES = Path(__file__).parents[1].joinpath("samples")
T300 = Identity("T300", 0x044F, 0xB66E, "evdev")


@pytest.fixture(scope="module")
def bring(tmp_path_factory):
    path = tmp_path_factory.mktemp("import") / "file.txt"

    def bring(content, present=(G29,), usb_id=None, saved=None):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        saved = saved or empty_document()
        result = import_file(path, saved, present, usb_id)
        return result, layer(
            Document("new", "", changed_tables(saved.tables, result.changes)), present
        )

    return bring


def test_a_force_table_comes_in_and_goes_out_again(bring):
    _, profile = bring(LUT)
    assert profile.wheel.force_curve == ((0, 0), (0.1, 0.2), (0.5, 0.55), (1, 1))
    again = bring(lut.write(profile))[1].wheel.force_curve
    assert interpolate(again, 0.3) == pytest.approx(0.375, abs=0.001)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("0|0\n0.5|0.9\n1|0.2", "line 3.*falls from 0.9"),
        ("0|0.1\n1|1", "line 1.*start at 0"),
        ("0|0\n1000|300", "line 2.*from 0 to 1"),
        ("0|0\n0.5|0.5", "cut short"),
        ("0|0\n0.5|nan\n1|1", "line 2.*should be a number"),
        (STEP_LOG.replace("2.500000", "2,500000"), "line 5.*semicolons"),
        (STEP_LOG[: STEP_LOG.index("400")], "never moved"),
        ("[DEFAULT]\nrange = 9", "range = 9 will not do"),
        ("[DEFAULT]\nspring_level = 3", "nothing that rig can use"),
        (JSCAL[:-20], "announces 6 axes"),
        ("a shopping list", "not in a format"),
        (b"\x89PNG\0\0\1\2" + bytes(range(1, 99)), "not a text file"),
        ("0|0\n" * 300_000, "limit of 1 MiB"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_refused_with_the_reason(bring, text, reason):
    with pytest.raises(ProfileError, match=reason):
        bring(text)


def test_a_table_that_makes_full_force_of_almost_none_is_refused(bring):
    with pytest.raises(ProfileError, match="turns 5% of full force into 90%"):
        bring("0|0\n0.01|0.9\n1|1\n")


def test_a_step_log_gives_the_deadband_and_leaves_the_mid_range_alone(bring):
    result, profile = bring(STEP_LOG)
    assert "12%" in result.taken[0] and "speed limit" in result.left_out[0]
    above_deadband = (interpolate(profile.wheel.force_curve, 0.5) - 0.12) / 0.88
    assert above_deadband == pytest.approx(0.5, abs=0.01)


def test_oversteer_gives_range_and_strength(bring):
    result, profile = bring(OVERSTEER)
    assert (profile.wheel.range_deg, profile.feel.strength) == (540, 0.8)
    assert result.left_out[0].startswith("spring_level")


def test_jscal_gives_the_centre_the_pedals_ends_and_no_flat_spot(bring):
    result, profile = bring(JSCAL)
    steering, brake = profile.axes.steering, profile.axes.brake
    assert (steering.left, steering.centre, steering.right) == ("min", 32050, "max")
    assert (brake.code, brake.released, brake.pressed) == (5, 235, 20)
    assert any("flat spot" in line for line in result.left_out)


def test_jscal_needs_to_know_the_device(bring):
    with pytest.raises(ProfileError, match="--device"):
        bring(JSCAL, present=())
    stanza = f'NAME="G29"\nVENDOR="046d"\nPRODUCT="c24f"\njscal -u 6,0,5,2,1,16,17,1,288\n{JSCAL}'
    assert bring(stanza, present=())[1].axes.clutch.released == 235


def test_another_rigs_profile_brings_no_torque_or_polarity(bring):
    text = SAMPLE.replace("[wheel]", "[wheel]\nhigh_torque_acknowledged = true\nmax_torque_nm = 9")
    result, profile = bring(text)
    assert profile.wheel == Wheel(usb_id="046d:c24f", driver="logitech", range_deg=900)
    assert profile.axes == profile_of(text.replace("version = 1", "")).axes
    assert profile.feel.road == 0.5 and "high_torque_acknowledged" in result.left_out[0]


@pytest.mark.parametrize(
    ("clean", "saved_otherwise"),
    [
        (LUT, ("; my table\n\n" + LUT.replace(".", ",").replace("|", " | ")).encode("utf-16")),
        (
            STEP_LOG,
            "My wheel;;\n" + STEP_LOG.replace(", ", ";").replace(".", ",").upper() + ";;;;\n",
        ),
        (STEP_LOG, STEP_LOG.replace(", ", "\t").replace("\n", "\r\n").encode("utf-8-sig")),
        (OVERSTEER, "# mine\n" + OVERSTEER.lower().replace("\n", " \r\n  ")),
    ],
    ids=range(4),
)
def test_however_it_was_saved_a_file_reads_the_same(bring, clean, saved_otherwise):
    assert bring(saved_otherwise)[1] == bring(clean)[1]


@given(
    st.sampled_from([LUT, STEP_LOG, OVERSTEER, JSCAL, SAMPLE]),
    st.floats(0, 1),
    st.integers(0, 12),
    st.text('0123456789-.,;|=[]"\ne ', max_size=6) | st.text(max_size=4),
)
def test_a_damaged_file_is_imported_or_refused_but_never_crashes(bring, text, where, cut, junk):
    start = round(where * len(text))
    with contextlib.suppress(ProfileError):
        assert bring(text[:start] + junk + text[start + cut :])[0].taken


@pytest.mark.reference
def test_other_peoples_files(bring, reference_data):
    expected = {
        "wheelcheck-log2-g29.csv": "first movement at 15%",
        "wheelcheck-log2-t300.csv": "first movement at 9%",
        "oversteer-t300rs.ini": "range = 1080",
        "jscal-t300rs.txt": "brake: released 959, pressed 63",
        "ac-nonmonotonic.lut": "the force falls",
    }
    paths = [path for path in (reference_data / "user-files").iterdir() if path.suffix != ".md"]
    assert paths
    for path in paths:
        try:
            outcome = " ".join(bring(path.read_bytes(), present=[T300])[0].taken)
        except ProfileError as error:
            outcome = str(error)
        assert expected.get(path.name, " ") in outcome, path.name


def own(text):
    return Document.parse("mine.toml", f"version = 1\n{text}")


@pytest.mark.parametrize("base", ["", 'usb_id = "046d:c24f"', 'usb_id = "044f:b66e"'])
@pytest.mark.parametrize(("theirs_nm", "cap_nm"), [(2.9, 1.0), (9.0, 1.0), (0.5, 0.5)])
def test_an_import_may_lower_a_cap_and_never_raises_one(bring, base, theirs_nm, cap_nm):
    theirs = f"version = 1\n[wheel]\nmax_torque_nm = {theirs_nm}\n[feel]\nstrength=1.2"
    result, profile = bring(theirs, saved=own(f"[wheel]\nmax_torque_nm = 1.0\n{base}"))
    assert limits(profile, TorqueOptions()).cap_nm == cap_nm
    said = result.taken if theirs_nm == cap_nm else result.left_out
    assert any(line.startswith(f"wheel.max_torque_nm = {theirs_nm:g}") for line in said)


RECKLESS = """version = 1
[wheel]
usb_id = "046d:c24f"
max_torque_nm = 2.9
peak_torque_nm = 0.5
high_torque_acknowledged = true
force_curve = [[0, 0], [0.01, 0.9], [1, 1]]
[feel]
deadband_compensation = true
road = 0.5
[safety]
stall_ms = 1000
heartbeat_ms = 1000
"""


@pytest.mark.parametrize("text", [RECKLESS, LUT, STEP_LOG, OVERSTEER, JSCAL], ids=range(5))
def test_no_format_loosens_what_keeps_the_motor_safe(bring, text):
    mine = '[wheel]\nusb_id = "046d:c24f"\nmax_torque_nm = 1.0\npeak_torque_nm = 4.0\n'
    _, profile = bring(text, saved=own(f"{mine}[safety]\nstall_ms = 20"))
    wheel = profile.wheel
    assert (wheel.max_torque_nm, wheel.peak_torque_nm) == (1.0, 4.0)
    assert not (wheel.high_torque_acknowledged or profile.feel.deadband_compensation)
    assert not wheel.force_curve or interpolate(wheel.force_curve, 0.05) < 0.5
    assert profile.safety == Safety(stall_ms=20)


def test_each_value_taken_from_a_profile_is_listed(bring):
    theirs = (
        'version = 1\nunbound = ["clutch"]\n[buttons]\narm = { code = 292 }\n[wheel]\n'
        'range_deg = 540\n[feel]\nstrength = 1.2\n[feel.cars."Club GT"]\nyaw = 0.5\n'
    )
    assert bring(theirs)[0].taken == [
        "buttons.arm = {code = 292}",
        'unbound = ["clutch"]',
        "feel.strength = 1.2",
        'feel.cars."Club GT" = {yaw = 0.5}',
        "wheel.range_deg = 540",
    ]


@pytest.mark.parametrize("name", ["narrow_steering.jscal", "lopsided_steering.jscal"])
@pytest.mark.parametrize("degrees", [90, -90])
def test_after_a_jscal_import_a_quarter_turn_still_reads_as_one(bring, name, degrees):
    result, profile = bring((SAMPLES / name).read_text(), usb_id="046d:c24f")
    axis = SteeringAxis(profile.axes.steering, AxisRange(0, 65535))
    assert 450 * axis.share(round(65535 * (0.5 - degrees / 900))) == pytest.approx(
        degrees, abs=0.02
    )
    assert any(line.startswith("steering: its ends") for line in result.left_out)


@pytest.mark.parametrize(
    ("present", "asked", "usb_id", "centre"),
    [
        ((), "044f:b66e", "044f:b66e", 32767),
        ((), "044f:b669", "044f:b669", 32000),
        ((T300,), None, "044f:b66e", 32767),
    ],
)
def test_of_two_wheels_in_one_file_the_one_that_is_meant_is_taken(
    bring, present, asked, usb_id, centre
):
    result, profile = bring((SAMPLES / "two_wheels.rules").read_text(), present, asked)
    assert [device.usb_id for device in profile.devices.values()] == [usb_id]
    assert profile.axes.steering.centre == centre
    assert sum("another device" in line for line in result.left_out) == 1


def test_a_jscal_file_is_never_settled_by_a_guess(bring):
    two_wheels = (SAMPLES / "two_wheels.rules").read_text()
    with pytest.raises(ProfileError, match="several wheels: 044f:b66e, 044f:b669"):
        bring(two_wheels, present=())
    with pytest.raises(ProfileError, match="no line for 046d:c24f"):
        bring(two_wheels, usb_id="046d:c24f")
    with pytest.raises(ProfileError, match="line 2: an earlier line sets the steering"):
        bring(JSCAL + JSCAL.replace("32100", "32500"))
    with pytest.raises(ProfileError, match="does not say which device"):
        bring(f'ATTRS{{idVendor}}=="044f", ATTRS{{idProduct}}=="b66e", MODE="0660"\n{JSCAL}', ())
