"""Receipts, ratings, tiers and ghosts: what a server keeps of its races."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from rig.log.arrays import open_log
from rig.net import officiating
from rig.net.keys import new_server_key
from rig.net.ladder import LADDER_TIERS, BestLap, Ladder, Placing
from rig.net.messages import RaceBegins, Ruled
from rig.net.receipt import read_receipt, receipt_trouble
from rig.protocol.drive_config import GhostLap
from rig.protocol.joined import TurnDial
from rig.racing import record_checks
from sim.formats.text import FileError
from tests.command import environment, run_rig
from tests.rig.net.virtual import Network

SAMPLES = Path(__file__).with_name("samples")
ODD_NAMES = ["Rob'); DROP TABLE laps;-", "[red]Zoë[/] {0} %s <b>"]


@pytest.fixture(scope="module")
def raced(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    network = Network(folder, players=2, log=folder / "race.mcap")
    network.drivers = [network.join(name) for name in ODD_NAMES]
    (network.report,) = network.run_to_the_end().server.reports
    return network


def duel(ladder, number, winner="a", loser="b"):
    placings = [Placing(winner, winner.upper(), 1), Placing(loser, loser.upper(), 2)]
    ladder.enter_race(f"race {number}", b"{}", placings, [], is_rated=True)


def test_a_duel_gives_the_published_ratings_by_each_drivers_key_and_names_stay_text(raced):
    done = run_rig("ladder", "--data", raced.folder, "--json")
    first, second = json.loads(done.stdout)["drivers"]
    assert [first["mu"], second["mu"]] == pytest.approx([27.635, 22.365], abs=0.001)
    places = {result.driver: result.position for result in raced.report.results}
    assert [places[first["name"]], first["wins"], second["wins"]] == [1, 1, 0]
    keys = {peer.key.name: peer.key.public_key.hex() for peer in raced.drivers}
    assert {each["name"]: each["key"] for each in (first, second)} == keys
    listing = run_rig("ladder", "--data", raced.folder).stdout
    assert [listing.count(name) for name in ODD_NAMES] == [2, 2]  # in the ladder and in the laps


def test_the_command_accepts_the_servers_receipt_and_refuses_a_forged_one(raced, tmp_path):
    raced.invite.save(invite := tmp_path / "a.invite")
    done = run_rig("receipt", raced.report.receipt, "--invite", invite, "--json")
    assert (done.returncode, json.loads(done.stdout)["ok"]) == (0, True)
    table = json.loads(raced.report.receipt.read_text())
    table["results"][0]["position"], table["results"][1]["position"] = 2, 2
    (forged := tmp_path / "forged.json").write_text(json.dumps(table))
    done = run_rig("receipt", forged, raced.report.log)
    assert (done.returncode, done.stdout) == (
        1,
        "Not genuine: its signature does not fit what it says.\n",
    )


def test_a_forgery_is_refused_whoever_signs_it(raced):
    receipt, log = read_receipt(raced.report.receipt), raced.report.log
    swapped = replace(receipt, results=receipt.results[::-1])
    other_car = replace(receipt, hashes=replace(receipt.hashes, vehicles=("0", "0")))
    stranger = new_server_key()
    assert "under results" in receipt_trouble(swapped.signed(raced.key), log)
    assert "hash of the vehicles" in receipt_trouble(other_car.signed(raced.key), log)
    assert "the one that wrote the log" in receipt_trouble(swapped.signed(stranger), log)
    assert "than the invite's" in receipt_trouble(receipt, log, stranger.fingerprint)


def test_a_receipt_does_not_fit_a_log_that_is_cut_short(raced, tmp_path):
    whole = raced.report.log.read_bytes()
    (cut := tmp_path / "cut.mcap").write_bytes(whole[: len(whole) // 4])
    assert "not whole" in receipt_trouble(read_receipt(raced.report.receipt), cut)


def test_the_best_verified_lap_is_handed_to_the_next_driver_as_a_ghost(raced, tmp_path):
    shutil.copy(raced.ladder.path, tmp_path)
    network = Network(tmp_path, mode="time-trial", handling="simulation")
    peer = network.join()
    network.run(10.0)
    best = min(raced.report.results, key=lambda result: result.best_lap_s)
    begins = peer.last(RaceBegins)
    assert (begins.ghost.time_s, begins.ghost_driver) == (best.best_lap_s, best.driver)
    lap = open_log(raced.report.log).car(raced.report.results.index(best))
    row = np.abs(lap["lap_time_s"][lap.laps[0].rows] - peer.channel("lap_time_s")[-1]).argmin()
    where_m = [lap[axis][lap.laps[0].rows][row] for axis in ("x_m", "y_m", "z_m")]
    assert peer.channel("ghost_position_m")[-1] == pytest.approx(where_m, abs=0.5)


def test_a_sector_that_is_too_quick_earns_no_ghost_and_the_last_place(raced, tmp_path, monkeypatch):
    monkeypatch.setattr(record_checks, "least_sector_times_s", lambda *_: [60.0] * 3)
    log, ladder = Path(shutil.copy(raced.report.log, tmp_path)), Ladder(tmp_path)
    receipt = officiating.officiate(log, "finished", raced.key, ladder)
    assert all("cannot do it in under 60.000 s" in driver.remark for driver in receipt.drivers)
    assert (ladder.laps(), [driver.wins for driver in ladder.drivers()]) == ([], [0, 0])


def test_leaving_a_race_to_the_ai_is_rated_as_last_whatever_its_place(tmp_path):
    network = Network(tmp_path, players=2, minutes=0.15)
    quitter = network.join("Quitter")
    stayer = network.run(0.2).join("Stayer")
    network.run_to_the_green()
    quitter.client.quic.close()
    (report,) = network.run_to_the_end().server.reports
    assert [result.position for result in report.results] == [1, 2]
    assert "the AI drove" in read_receipt(report.receipt).drivers[0].remark
    assert [driver.name for driver in network.ladder.drivers()] == ["Stayer", "Quitter"]
    assert "Your rating is 344 (+344)" in stayer.last(Ruled).news


def test_each_tier_loses_the_assists_that_it_should():
    lost = [
        set(LADDER_TIERS[0].allowed_assists) - set(tier.allowed_assists) for tier in LADDER_TIERS
    ]
    assert [tier.name for tier in LADDER_TIERS] == [
        "bronze",
        "silver",
        "gold",
        "platinum",
        "diamond",
        "legend",
    ]
    assert lost[:3] == [set(), {"steering", "auto-brake"}, {"steering", "auto-brake", "anti-spin"}]
    assert lost[3] == lost[4] == lost[2] | {"counter-steer"}
    assert LADDER_TIERS[-1].allowed_assists == ()


def test_the_server_takes_the_assists_from_a_legend_whatever_their_client_asks(tmp_path):
    network = Network(tmp_path)
    peer = network.join(assists=("abs", "traction"))
    with closing(sqlite3.connect(network.ladder.path)) as database, database:
        database.execute(
            "INSERT INTO drivers VALUES (?, 'Ada', 45, 2, 90, 80)", (peer.key.public_key.hex(),)
        )
    world = network.run(1.0).server.race.world
    peer.client.send(TurnDial(1, "abs", True))
    peer.drive.obey("traction-up")
    network.run(0.3)
    assert world.entries[0].assists == ()
    assert world.cars[["abs_level", "traction_level"]].tolist() == [(0, 0)]
    assert "Your tier on this server's ladder drives without traction." in peer.notices


def test_winning_climbs_the_ladder_and_no_race_counts_twice(tmp_path):
    ladder, tiers = Ladder(tmp_path), []
    for number in range(60):
        duel(ladder, number // 2, loser=f"newcomer {number // 2}")
        tiers.append(ladder.driver("a", "A").tier.name)
    assert ladder.driver("a", "A").races == 30
    assert [*dict.fromkeys(tiers)][:4] == ["bronze", "silver", "gold", "platinum"]


def test_a_slower_lap_does_not_replace_a_drivers_best(tmp_path):
    ladder = Ladder(tmp_path)
    for number, time_s in enumerate((20.0, 19.0, 21.0)):
        lap = BestLap("course", "a", "Paddock", GhostLap(time_s, bytes([number])))
        ladder.enter_race(str(number), b"", [Placing("a", "A", 1)], [lap], is_rated=False)
    assert ladder.ghost("course") == (GhostLap(19.0, b"\x01"), "A")


def test_a_server_that_is_killed_while_rating_leaves_the_ladder_as_it_was(tmp_path):
    duel(ladder := Ladder(tmp_path), 1)
    before = ladder.drivers()
    script = f"""
import os, pathlib
from rig.net.ladder import *
def laps():
    os.kill(os.getpid(), 9)
    yield
placings = [Placing("b", "B", 1), Placing("a", "A", 2)]
Ladder(pathlib.Path({str(tmp_path)!r})).enter_race("2", b"", placings, laps(), True)
"""
    assert subprocess.run([sys.executable, "-c", script], env=environment()).returncode == -9
    assert Ladder(tmp_path).drivers() == before
    duel(ladder, 2)
    assert ladder.drivers()[0].races == 2


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("PRAGMA user_version = 2", "ladder format 2"),
        ("PRAGMA application_id = 7", "another program's"),
        ("", "cannot be used"),
    ],
)
def test_a_ladder_that_cannot_be_read_is_named_and_left_alone(tmp_path, statement, cause):
    path = Ladder(tmp_path).path
    with closing(sqlite3.connect(path)) as database:
        database.execute(statement)
    if not statement:
        path.write_bytes(b"no database" * 100)
    before = path.read_bytes()
    with pytest.raises(FileError, match=cause):
        Ladder(tmp_path)
    assert path.read_bytes() == before


def test_the_first_formats_of_the_ladder_and_the_receipt_open(tmp_path):
    shutil.copy(SAMPLES / "ladder-1.sqlite", tmp_path / "ladder.sqlite")
    ladder, receipt = Ladder(tmp_path), read_receipt(SAMPLES / "race-1.receipt.json")
    assert receipt.is_signed
    assert {driver.key for driver in ladder.drivers()} == {driver.key for driver in receipt.drivers}
    assert [driver.rating for driver in ladder.drivers()] == [344, 0]
    assert {lap[3] for lap in ladder.laps()} == {receipt.hashes.replay}
