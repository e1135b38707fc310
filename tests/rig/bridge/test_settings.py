"""A game's name, and the file of its settings."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from calibration.profile.schema import ProfileError
from rig.bridge.game import name_of_game
from rig.bridge.settings import (
    EffectGains,
    GameSettings,
    changes_between,
    load_settings,
    save_settings,
    settings_path,
)

SAMPLE = Path(__file__).with_name("settings-1.toml")


def test_the_first_format_loads():
    gains = EffectGains(periodic=0.5, spring=0.0)
    assert load_settings(SAMPLE) == GameSettings(1, 0.8, 540.0, True, "046d:c29b", gains)


@pytest.mark.parametrize("text", [SAMPLE.read_text(), "version = 1\ngains.ramp = 2\n", None])
def test_saving_changes_what_was_tuned_and_keeps_the_rest(tmp_path, text):
    path = tmp_path / "games/game.toml"
    if text:
        path.parent.mkdir()
        path.write_text(text)
    before = load_settings(path)
    after = replace(before, strength=0.65, gains=replace(before.gains, damper=0.1))
    save_settings(path, changes_between(before, after))
    assert load_settings(path) == after
    kept = [line for line in (text or "").splitlines() if not line.startswith("strength")]
    assert set(kept) <= set(path.read_text().splitlines())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 1\nstrenght = 1", "line 2: unknown key strenght.*strength"),
        ("version = 1\nstrength = 80", "line 2: strength is 80.*0 to 4"),
        ("version = 1\nstrength = nan", "line 2: strength is nan"),
        ("version = 1\n[gains]\nspring = -1", "line 3: gains.spring is -1"),
        ("version = 1\nmax_torque_nm = 20", "unknown key max_torque_nm"),
        ("version = 1\nusb_id = 'G29'", "line 2: usb_id .*046d:c24f"),
        ("version = 1\nstrength = 0,8", "line 2"),
        ("version = 2\nnew = 1", "Update rig"),
        ("strength = 1", "has no version"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    (tmp_path / "game.toml").write_text(text)
    with pytest.raises(ProfileError, match=f"game.toml.*{message}"):
        load_settings(tmp_path / "game.toml")


pieces = st.sampled_from(["a", "A", "/", "%2F", "%", "..", " ", "\n", "é", "\udcc3", "-", "x" * 99])


@given(st.sets(st.lists(pieces, min_size=1, max_size=4).map("".join), min_size=20))
def test_different_names_never_share_a_file_or_leave_the_folder(names):
    paths = {settings_path(name) for name in names}
    assert len(paths) == len(names)
    assert {path.parent for path in paths} == {settings_path("a").parent}
    assert all(path.name.isprintable() and len(path.name.encode()) < 240 for path in paths)


@pytest.mark.parametrize(
    ("command", "environment", "name"),
    [
        ([], {"SteamAppId": "244210"}, "default"),
        (["/opt/games/torcs", "-s"], {"SteamAppId": "0"}, "torcs"),
        (["wine", "C:\\Games\\RBR\\RichardBurnsRally.EXE"], {}, "RichardBurnsRally.EXE"),
        (["reaper", "proton", "launcher.exe"], {"SteamAppId": "244210"}, "steam-244210"),
    ],
)
def test_a_game_is_not_named_for_its_launcher(command, environment, name):
    assert name_of_game(command, environment) == name
