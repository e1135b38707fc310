"""Invites, keys and rotation files, as people save, paste and mistype them."""

import shutil
import stat
from pathlib import Path

import pytest

from rig.errors import UsageError
from rig.net.invite import Invite, invites_folder, load_invite, remember_invite
from rig.net.keys import DriverKey, ServerKey, driver_key, read_key, server_key
from rig.net.messages import Offer
from rig.net.rotation import RaceChoice, plan_races
from rig.racing.drive_request import DriveRequest, world_for
from rig.racing.options import RaceOptions
from sim.formats.text import FileError, find
from tests.rig.menu.driver import Driver
from tests.rig.net.virtual import Network

SAMPLES = Path(__file__).with_name("samples")
INVITE = Invite("racing.example", 47800, bytes(range(32)), bytes(range(100, 116)))


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize(
    "text",
    [
        INVITE.text,
        INVITE.text.upper(),
        f"Join us at eight!\r\n<{INVITE.text}>.\r\nBring a wheel.",
        f"  {INVITE.text[:60]}\n  {INVITE.text[60:]}\n",
    ],
)
def test_an_invite_is_found_in_a_message_or_a_file(tmp_path, text):
    (tmp_path / "mail.txt").write_text(text, "utf-16")
    assert load_invite(text) == load_invite(tmp_path / "mail.txt") == INVITE


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (INVITE.text[:-1], "cut short"),
        (INVITE.text.replace("47800", "99999"), "cut short or altered"),
        (INVITE.text.replace("rig1", "rig2"), "format 2"),
        (INVITE.text.removeprefix("rig1://"), "begins with rig1://"),
        (f"{INVITE.text} {INVITE.text}", "more than one"),
    ],
)
def test_a_bad_invite_is_refused_without_repeating_its_secret(text, cause):
    with pytest.raises(FileError, match=cause) as error:
        load_invite(text)
    assert INVITE.secret.hex()[:8] not in f"{error.value} {INVITE!r}"


def test_an_invite_is_private_and_replaces_nothing_but_an_invite(tmp_path):
    six = Invite("::1", 1, INVITE.fingerprint, INVITE.secret)
    for each in (INVITE, six):
        each.save(tmp_path / "a")
    assert (load_invite(tmp_path / "a"), mode_of(tmp_path / "a")) == (six, 0o600)
    (tmp_path / "notes").write_text("Mine.")
    with pytest.raises(FileError, match="holds no invite"):
        INVITE.save(tmp_path / "notes")


def test_the_menus_join_a_server_that_was_joined_before():
    for _ in range(2):
        remember_invite(INVITE)
    (path,) = invites_folder().iterdir()
    driver = Driver()
    driver.press("Race online")
    driver.press(path.stem)
    assert load_invite(driver.menus.chosen.join) == INVITE


def test_a_server_keeps_its_key_and_a_new_secret_changes_only_that(tmp_path):
    first, second, third = server_key(tmp_path), server_key(tmp_path), server_key(tmp_path, True)
    assert first == second
    assert (third.fingerprint, third.secret != first.secret) == (first.fingerprint, True)
    assert mode_of(tmp_path / "server-key.json") == 0o600


def test_a_driver_keeps_key_and_name_and_a_second_command_gets_another_key():
    with driver_key("Zoë") as first, driver_key(None) as second:
        assert first.public_key != second.public_key
    with driver_key(None) as again:
        assert again == first
    with pytest.raises(UsageError, match="on one line"), driver_key("a\nb"):
        pass
    assert mode_of(invites_folder().with_name("driver-keys") / "1.json") == 0o600


def test_the_first_formats_of_the_invite_and_the_keys_open(tmp_path):
    key, invite = (
        read_key(SAMPLES / "server-key-1.json", ServerKey),
        load_invite(SAMPLES / "format-1.invite"),
    )
    assert (invite.fingerprint, invite.secret) == (key.fingerprint, key.secret)
    assert read_key(SAMPLES / "driver-key-1.json", DriverKey).name == "Ada"
    newer = (SAMPLES / "driver-key-1.json").read_text().replace('"version": 1', '"version": 2')
    (tmp_path / "key.json").write_text(newer)
    with pytest.raises(FileError, match="format 2"):
        read_key(tmp_path / "key.json", DriverKey)


def test_a_rotation_runs_in_turn_and_sends_its_own_track(tmp_path):
    network = Network(tmp_path, races=3, rotation=SAMPLES / "rotation-1.toml", minutes=0.05)
    peer = network.join(ready=True)
    network.run_to_the_end()
    offers = [news for news in peer.heard if isinstance(news, Offer)]
    assert [(each.mode.id, len(each.world.entries), each.stock) for each in offers] == [
        ("sprint", 2, False), ("time-trial", 1, True), ("sprint", 2, False),
    ]  # fmt: skip
    assert [report.track for report in network.server.reports] == ["Paddock"] * 3
    assert all(report.receipt.exists() for report in network.server.reports)
    assert not peer.client.ending.is_failure


@pytest.mark.parametrize(
    ("race", "cause"),
    [
        ('mode = "circus"', r"race\[1\]: There is no mode named 'circus'"),
        ("lap = 3", r"unknown key race\[1\].lap"),
        ('mode = "canyon-duel"', "at most 2 drivers, not 4"),
        ('mode = "drag"\ntrack = "oval"', "needs a straight track"),
    ],
)
def test_a_rotation_that_could_not_run_is_refused_at_the_start(tmp_path, race, cause):
    (path := tmp_path / "races.toml").write_text(f"version = 1\n[[race]]\n{race}\n")
    with pytest.raises(FileError, match=cause):
        plan_races(RaceChoice(), path, 4, 1)


def test_a_mode_that_needs_a_server_runs_on_one_and_fails_loudly_without(tmp_path):
    path = Path(shutil.copy(find("mode", "sprint"), tmp_path))
    path.write_text('network = "client-server"\n' + path.read_text())
    assert plan_races(RaceChoice(mode=str(path)), None, 2, 1)[0].mode.network == "client-server"
    with pytest.raises(FileError, match="needs a server, and there is none"):
        world_for(DriveRequest(race=RaceOptions(mode=str(path))), by_keys=False)
