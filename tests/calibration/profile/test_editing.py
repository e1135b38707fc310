import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.profile.describe import as_toml
from calibration.profile.document import Document
from calibration.profile.editing import changed_tables, rewritten, save_changes
from calibration.profile.layering import layer
from calibration.profile.schema import ProfileError
from calibration.profile.store import load_profile
from tests.calibration.rigs import G29

SAMPLE = (Path(__file__).parents[1].joinpath("samples") / "profile-1.toml").read_text()
SCATTERED = """version = 1
feel.road = 0.5 # dotted
axes = { brake = { code = 3 } } # inline
[devices.wheel] # first
usb_id = "046d:c24f"
[safety]
stall_ms = 60
[devices.pedals] # out of order
usb_id = "1234:0001"
"""
CHANGES = {
    ("axes", "brake"): {"code": 4, "released": 0, "pressed": 800},
    ("axes", "clutch", "gamma"): 2.0,
    ("devices", "box"): {"usb_id": "1234:0002", "name": 'a "#1" \\ box\n[x]'},
    ("devices", "pedals"): None,
    ("buttons", "pause"): {"code": 297},
    ("gears",): {"buttons": {"1": 288}},
    ("feel", "cars", "Car no. 5", "yaw"): 0.25,
    ("wheel",): None,
    ("unbound",): ["gears"],
}


def test_the_first_version_of_the_format_loads():
    profile = layer(Document.parse("sample", SAMPLE), [G29])
    assert (profile.axes.brake.pressed, profile.axes.throttle.gamma) == (900, 1.5)
    assert (profile.wheel.delay_s, profile.feel.for_car("Marlin").strength) == (0.01, 0.8)


def test_what_is_shown_loads_as_the_same_profile():
    profile = layer(Document.parse("sample", SAMPLE), [G29])
    assert layer(Document.parse("shown", as_toml(profile)), [G29]) == profile


def test_a_save_changes_only_the_lines_that_it_must(tmp_path):
    path = tmp_path / "rig.toml"
    path.write_text(SAMPLE)
    save_changes(path, {("axes", "brake", "pressed"): 850}, keep_old=True)
    assert path.read_text() == SAMPLE.replace("900 # about", "850 # about")
    assert (tmp_path / "rig.toml.bak").read_text() == SAMPLE


@given(st.sampled_from([SAMPLE, SCATTERED]), st.lists(st.sampled_from(list(CHANGES)), max_size=6))
def test_any_changes_take_effect_and_keep_every_comment(text, keys):
    old = Document.parse("old", text)
    wanted = changed_tables(old.tables, {key: CHANGES[key] for key in keys})
    new = rewritten(old, wanted)
    assert tomllib.loads(new) == wanted
    assert all(comment in new for comment in re.findall("# .*", text))


def test_a_change_that_would_spoil_the_file_is_not_saved(tmp_path):
    path = tmp_path / "rig.toml"
    path.write_text(SAMPLE)
    with pytest.raises(ProfileError):
        save_changes(path, {("feel", "road"): -1})
    assert path.read_text() == SAMPLE


def test_an_interrupted_save_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    path = tmp_path / "rig.toml"
    path.write_text(SAMPLE)
    monkeypatch.setattr("os.fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        save_changes(path, {("feel", "road"): 1.0})
    assert (path.read_text(), list(tmp_path.iterdir())) == (SAMPLE, [path])


def test_a_linked_profile_stays_linked(tmp_path):
    (tmp_path / "real.toml").write_text(SAMPLE)
    (tmp_path / "link.toml").symlink_to("real.toml")
    save_changes(tmp_path / "link.toml", {("feel", "road"): 2.0})
    assert load_profile(str(tmp_path / "real.toml"), []).feel.road == 2.0


def test_the_second_format_reads():
    sample = Document.read(Path(__file__).parents[1] / "samples" / "profile-2.toml")

    assert layer(sample, [G29]).feel.slip == 0.7
