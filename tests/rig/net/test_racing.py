"""Races over a bad line: what the drivers see and feel, beside what the server has."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from drivers.safety.gate import GateState
from rig.log.arrays import open_log
from rig.log.recording import read_log
from rig.log.resimulation import Resimulation
from rig.log.verify import verify
from rig.loop.remote_world import SILENT
from rig.loop.vehicle_words import Motion
from rig.net.messages import Lobby, RaceBegins, Ruled
from rig.net.receipt import decode_receipt
from rig.protocol.joined import GONE_S, SILENT_S, Step
from sim.channels import FRAME_HZ, TICKS_PER_FRAME
from sim.controls import Controls
from sim.formats.text import shipped_names
from tests.rig.loop.virtual import VirtualDrive
from tests.rig.net.virtual import BAD_LINE, PADDOCK, IdlePeer, Network
from tests.sweeps import ACCEPTANCE, seeds, thorough

TRACK, CLIENTS = ("larkhill", 8) if ACCEPTANCE else (PADDOCK, 3)
STALLS = ("the line", "the driver's computer", "the server")
AFTER_CONTACT_FRAMES = 2 * FRAME_HZ


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def column_torques_nm(recording):
    """Simulate the server's log offline. Return each vehicle's torque at the end of each frame."""
    again, torques_nm = Resimulation(recording), []
    for _ in recording.frames:
        again.step()
        torques_nm.append([again.world.feel(car).tyre_nm for car in recording.world.humans])
    return np.array(torques_nm).T


@pytest.mark.parametrize("seed", seeds(3))
def test_a_field_of_clients_finishes_a_race_through_delay_jitter_and_loss(tmp_path, seed):
    network = Network(tmp_path, players=CLIENTS, track=TRACK, seed=seed, **BAD_LINE)
    peers = [network.join(f"Driver {n}") for n in range(CLIENTS)]
    (report,) = network.run_to_the_end(200).server.reports
    assert [result.finished for result in report.results] == [True] * CLIENTS
    recording = read_log(report.log)
    assert verify(recording).ok
    offline_nm, corrections_m, shares = column_torques_nm(recording), [], []
    for peer in peers:
        assert peer.results == report.results
        assert decode_receipt(peer.last(Ruled).receipt).results == report.results
        vehicle, frames = peer.race.seat.vehicle, np.array(peer.race_frames)
        driven = (frames > 0) & (frames <= len(recording))
        hits = np.diff(recording.cars[vehicle]["impacts"], prepend=0)
        near_contact = np.convolve(hits, np.ones(AFTER_CONTACT_FRAMES))[frames[driven] - 1] > 0
        assert near_contact.mean() < 0.3
        corrections_m.append(np.percentile(peer.channel("correction_m")[driven][~near_contact], 99))
        own_nm, wanted_nm = (
            peer.channel("column_torque_nm")[driven],
            offline_nm[vehicle, frames[driven] - 1],
        )
        shares.append(rms(own_nm - wanted_nm) / rms(wanted_nm))
    print(f"correction {max(corrections_m):.3f} m, column torque {max(shares):.1%}")
    assert max(corrections_m) < 0.3
    assert max(shares) < 0.1


def lap_torque_nm(drive, stations_m):
    """Return the torque at the motor at these places in the first lap, from every tick's.

    One figure a frame would not do: the road's buzz changes many times between two.
    """
    timed = drive.channel("lap_time_s") > 0
    progress_m = np.maximum.accumulate(drive.channel("progress_m")[timed])
    torques_nm = drive.channel("tick_torque_sent_nm")[timed][1:].ravel()
    frames = np.arange(1, len(torques_nm) + 1) / TICKS_PER_FRAME
    return np.interp(stations_m, np.interp(frames, range(len(progress_m)), progress_m), torques_nm)


def test_the_rim_has_the_torque_of_an_offline_lap(tmp_path):
    network = Network(tmp_path, track=TRACK, **BAD_LINE)
    online = network.join(emulate="direct")
    network.run_to_the_end(200)
    offline = VirtualDrive(world=online.race.world).run(0.1)
    offline.drive.obey("arm")
    offline.run(200)
    stations_m = np.arange(5.0, offline.world.road.length_m - 5.0, 0.05)
    online_nm, offline_nm = (lap_torque_nm(each, stations_m) for each in (online, offline))
    print(f"torque at the motor differs by {rms(online_nm - offline_nm) / rms(offline_nm):.1%}")
    assert rms(offline_nm) > 0.8
    assert rms(online_nm - offline_nm) < 0.1 * rms(offline_nm)


@pytest.mark.parametrize(
    "blow",
    [Motion(0.8, 0.8, 0.05, -2.0, 0.8, 0.2), Motion(3.0, -4.0, -0.5, -9.0, -4.0, -1.5)],
    ids=["eased in", "put there"],
)
@pytest.mark.parametrize("seed", seeds(5))
def test_a_blow_that_only_the_server_knows_of_is_no_jolt_and_is_soon_made_good(
    tmp_path, blow, seed
):
    # With no bumps and the rim held still, every step in the torque is the correction's.
    text = Path(PADDOCK).read_text().replace("width_m = 14", "width_m = 40\nroughness = 0")
    (smooth := tmp_path / "smooth.toml").write_text(text)
    network = Network(tmp_path, track=str(smooth), seed=seed, **BAD_LINE)
    peer = network.join(emulate="direct")
    network.run_to_the_green().run(5.0)
    network.server.race.seats[0].words.shift(blow)
    tyre_nm, first, driver = [], len(peer.frames), peer.drive.host.input
    autopilot, driver.autopilot = driver.autopilot, partial(Controls, driver.steer_rad, 0.2)
    peer.each_tick = lambda: tyre_nm.append(peer.drive.host.feedback.parts.tyre)
    network.run(1.0)
    peer.each_tick, driver.autopilot = None, autopilot
    network.run(2.0)
    corrections_m = peer.channel("correction_m")[first:]
    print(f"largest step {np.abs(np.diff(tyre_nm)).max():.3f} Nm")
    assert not peer.channel("impacts").any()  # A barrier would be felt, and rightly.
    assert corrections_m.max() > 1.0
    assert corrections_m[-30:].max() < 0.1
    # The gate alone would pass 2 Nm in a tick.
    assert np.abs(np.diff(tyre_nm)).max() < 0.1


def test_a_rival_is_shown_where_it_is_by_the_drivers_own_clock_and_moves_smoothly(tmp_path):
    network = Network(tmp_path, rivals=1, minutes=0.25, **BAD_LINE)
    peer = network.join()
    rival = open_log(network.run_to_the_end().server.reports[0].log).car(1)
    frames = np.array(peer.race_frames)
    rows = np.flatnonzero((frames > 6 * FRAME_HZ) & (frames < len(rival)))
    shown_m = np.array([peer.frames[row].rows[1][["x_m", "y_m"]].item() for row in rows])
    true_m = np.column_stack([rival["x_m"], rival["y_m"]])[frames[rows] - 1]
    assert rival["speed_mps"][frames[rows]].mean() * peer.channel("ahead_s")[rows].mean() > 2.0
    assert np.percentile(np.hypot(*(shown_m - true_m).T), 95) < 0.2
    assert np.percentile(np.hypot(*np.diff(shown_m, 2, axis=0).T), 99) < 0.03


def test_a_lost_server_leaves_the_motor_slack_within_200_ms_of_the_time_out(tmp_path):
    network = Network(tmp_path, **BAD_LINE)
    peer = network.join(emulate="direct")
    network.run_to_the_green().run(4.0)
    network.is_server_alive, died_s, pushed_s = False, network.now_s, []
    peer.each_tick = lambda: peer.rig.emulated.torque_nm and pushed_s.append(network.now_s)
    timed_out_s = network.run(2.0, lambda: SILENT in peer.notices).now_s
    network.run_to_the_end(GONE_S + 1)
    print(f"slack {1000 * (pushed_s[-1] - timed_out_s):.0f} ms after the time-out")
    assert timed_out_s - died_s == pytest.approx(SILENT_S, abs=0.2)
    assert timed_out_s < pushed_s[-1] < timed_out_s + 0.2
    assert peer.drive.over
    assert "is lost" in peer.remote.failure


@pytest.mark.parametrize("what", STALLS if ACCEPTANCE else STALLS[:1])
def test_a_driver_is_back_in_step_after_a_stall_of_two_seconds(tmp_path, what):
    network = Network(tmp_path, **BAD_LINE)
    peer = network.join()
    network.run_to_the_green().run(2.0)
    if what == "the line":
        network.loss = 1.0
    network.is_server_alive, peer.is_frozen = what != "the server", "computer" in what
    network.run(2.0)
    network.loss, network.is_server_alive, peer.is_frozen = BAD_LINE["loss"], True, False
    network.run(6.0)
    assert network.server.race.seats[0].is_driven
    assert 0.1 < peer.channel("ahead_s")[-1] < 0.4
    assert peer.channel("correction_m")[-30:].max() < 0.1


def test_a_driver_who_comes_back_gets_their_car_and_a_latecomer_watches(tmp_path):
    network = Network(tmp_path, races=2)
    first = network.join("Ada")
    network.run_to_the_green().run(1.0)
    network.drop(first)
    late = network.run(2.0).join("Late", kind=IdlePeer)
    again = network.join("Ada", key=first.key)
    network.run(3.0)
    assert (again.race.seat.vehicle, late.race.seat) == (0, None)
    assert network.server.race.seats[0].is_driven
    assert again.channel("correction_m")[-1] < 0.1
    late.client.obey(Step(1))
    watched = first.frames[0].layout.decode(
        first.frames[0].rigs.tobytes() + late.client.for_loop[-1].data
    )
    assert watched.rows["x_m"][0] == pytest.approx(
        network.server.race.world.cars["x_m"][0], abs=3.0
    )

    network.run(60, lambda: late.last(RaceBegins).race == 2)
    by_ai = open_log(network.server.reports[0].log)["autopilot"]
    assert 1.0 < by_ai.sum() / FRAME_HZ < 2.5
    assert network.server.reports[0].results[0].finished
    assert late.race.seat and not again.race.seat  # Whoever has waited drives next.


def test_a_race_starts_with_seats_empty_only_once_everyone_is_ready(tmp_path):
    network = Network(tmp_path, players=3)
    network.join("Ada", kind=IdlePeer, ready=True)
    other = network.join("ada", kind=IdlePeer)
    lobby = network.run(2.0).peers[other.address].last(Lobby)
    assert [(each.name, each.state) for each in lobby.drivers] == [
        ("Ada", "ready"),
        ("ada (2)", "here"),
    ]
    assert "1 more driver" in lobby.status
    assert network.server.race is None
    other.client.obey(replace(other.entered, ready=True))
    assert len(network.run(1.0).server.race.seats) == 2


@thorough
def test_nobody_holds_a_race_up_by_sitting_still(tmp_path):
    network = Network(tmp_path, minutes=0.55)
    peer = network.join()
    network.run(1.0, lambda: peer.drive)
    peer.drive.host.input.autopilot = Controls
    (report,) = network.run_to_the_end().server.reports
    assert (report.ending, report.results[0].status) == ("out of time", "running")
    assert open_log(report.log)["race_time_s"][-1] > 1.0


def test_one_driver_cannot_pause_and_losing_the_keyboard_disarms(tmp_path):
    network = Network(tmp_path)
    peer = network.join(emulate="gear")
    network.run_to_the_green()
    for command in ("pause", "flashback", "tune", "bias-forward"):
        peer.drive.obey(command)
    network.run(1.0)
    assert peer.rig.gate.state is GateState.LIVE
    assert peer.channel("speed_mps")[-1] > 1.0
    assert network.server.race.world.cars[["tunes", "brake_bias_steps"]].tolist() == [(0, 1)]
    peer.drive.obey("suspend")
    assert peer.rig.gate.state is GateState.DISARMED


def test_behind_a_menu_the_car_stops_and_stays_and_the_motor_is_slack(tmp_path):
    network = Network(tmp_path)
    peer = network.join(emulate="gear", brake_reverses=True)
    network.run_to_the_green().run(2.0)
    peer.drive.menu.enabled = True
    peer.drive.obey("menu")
    network.run(5.0)
    assert not peer.channel("torque_sent_nm")[-290:].any()
    assert network.server.race.world.cars["speed_mps"][0] < 0.1
    peer.drive.leave_menu()
    network.run(2.0)
    assert peer.rig.gate.state is GateState.LIVE
    assert network.server.race.world.cars["speed_mps"][0] > 3.0


@thorough
@pytest.mark.parametrize(
    "race",
    [
        {"mode": "tournament", "rivals": 1},
        {"mode": "circuit", "rivals": 1, "start": "rolling", "track": "oval", "qualifying": 0.3},
        {"mode": "drag", "track": None},
        {"mode": "drift"},
    ],
    ids=lambda race: race["mode"],
)
def test_other_kinds_of_race_run_to_their_end(tmp_path, race):
    network = Network(tmp_path, **race, **BAD_LINE)
    peer = network.join()
    (report,) = network.run_to_the_end(400).server.reports
    assert (report.ending, peer.results) == ("finished", report.results)
    assert report.receipt
    assert np.percentile(peer.channel("correction_m"), 90) < 0.3


@pytest.mark.parametrize("mode", shipped_names("mode") if ACCEPTANCE else ["soccer"])
def test_every_mode_can_be_joined_and_its_objects_are_seen(tmp_path, mode):
    minutes = 0.5 if ACCEPTANCE else 0.2
    network = Network(
        tmp_path, mode=mode, track=None, laps=None, rivals=None, minutes=minutes, **BAD_LINE
    )
    peer = network.join()
    objects = network.run_to_the_green().run(2.0).server.race.world.objects
    shown, is_there = peer.frames[-1].objects, objects["kind"] > 0
    is_same = (shown["kind"] == objects["kind"]) & is_there
    assert is_same.sum() >= 0.8 * is_there.sum() >= 0.8 * (mode == "soccer")
    assert np.abs(shown["position_m"] - objects["position_m"])[is_same].sum() <= 5.0 * is_same.sum()
    (report,) = network.run_to_the_end().server.reports
    assert (peer.results, peer.remote.failure) == (report.results, "")
    assert report.receipt
    assert peer.channel("distance_m")[-1] > 10.0
    assert np.median(peer.channel("correction_m")) < 0.1
