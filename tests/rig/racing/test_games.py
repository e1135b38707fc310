"""The modes with objects, through the loop, its log, a replay and the wheel."""

import numpy as np
import pytest

from drivers.safety.gate import IMPACT_SHARE
from rig.cli.replay_reports import state_at
from rig.log.compact_log import open_recording
from rig.log.verify import verify
from rig.racing import records
from rig.replay.seekable_frames import SeekableFrames
from rig.text.standings import results_table
from sim.channels import FRAME_HZ, OBJECT_KINDS, PHASES
from sim.formats.text import shipped_names
from sim.objects import blast
from sim.world import World
from tests.rig.log.logged import LoggedDrive
from tests.rig.loop.virtual import VirtualDrive
from tests.sim.race.fields import autopilot
from tests.sim.race.games.contests import shipped
from tests.sweeps import ACCEPTANCE


@pytest.mark.parametrize("name", shipped_names("mode") if ACCEPTANCE else ["crash"])
def test_a_mode_as_it_ships_ends_within_ten_minutes_verifies_and_can_be_taken_over(name, tmp_path):
    spec = shipped(name, laps=1 if name == "practice" else None)  # It alone has no end of its own.
    run = LoggedDrive(tmp_path / "a.mcap", emulate=None, world=spec).run(600)
    phases = [PHASES[phase] for phase in run.channel("phase")]
    print(f"\n{name}: {len(phases) / FRAME_HZ:.0f} s")
    assert phases[-1] == "results"
    results = run.score.results
    assert sorted(result.position for result in results) == list(range(1, len(results) + 1))
    assert len(results_table(spec.race.mode.scoring, results)) == len(results)
    assert verify(run.close()).ok

    world = World(spec)
    world.restore(state_at(open_recording(run.path), len(phases) / FRAME_HZ / 2)[1])
    autopilot(world, most_s=600)
    assert world.snapshot() == run.world.snapshot()


def test_a_crash_keeps_its_record_and_a_replay_shows_its_objects(tmp_path):
    run = LoggedDrive(tmp_path / "a.mcap", emulate=None, world=shipped("crash")).run(60)
    ruling = records.submit(run.close())
    assert ruling.written and f"${run.score.results[0].score:,.0f}" in ruling.reason
    row = len(run.frames) - 200
    shown = run.layout.decode(SeekableFrames(open_recording(run.path), row).next_frame())
    assert (shown.objects["kind"] == OBJECT_KINDS.index("traffic")).sum() == 40
    assert shown.objects.tobytes() == run.frames[row].objects.tobytes()


def test_a_blast_reaches_the_emulated_wheel_within_the_gate_s_impact_limit():
    run = VirtualDrive(driver="keys", world=shipped("crash"))
    run.drive.obey("arm")
    run.run(5.0)
    assert run.gate.state == "live"
    site, start = run.world.race.referee.site, len(run.frames)
    body = site.bodies[0]
    beside_m = (body.position_m.x + 2.0, body.position_m.y + 1.5, body.position_m.z)
    blast.explode(site, -1, beside_m, body.ground.sample, (18.0, 10.0, 0.6))
    run.run(3.0)
    impact_nm, asked_nm, sent_nm = (
        run.channel(f"torque_{part}_nm")[start:] for part in ("impact", "asked", "sent")
    )
    limit_nm = IMPACT_SHARE * run.gate.cap_nm
    assert abs(impact_nm[0]) > 2 * limit_nm  # It asks for far more than it may have.
    # The tyres are knocked too, so the jolt is what the motor gets besides their steady torque.
    jolt_nm = np.abs(sent_nm - (asked_nm - impact_nm))[:6]
    assert jolt_nm.max() == pytest.approx(limit_nm, rel=0.1)
    assert np.abs(sent_nm).max() <= run.gate.cap_nm and run.gate.state == "live"
