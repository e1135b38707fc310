"""`rig serve` and `rig drive --join` as real processes, on loopback."""

import json
import sqlite3
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rig.log.arrays import open_log
from rig.log.reader import LogError
from rig.log.verify import verify
from rig.net.invite import load_invite
from rig.net.ladder import Ladder, Placing
from rig.net.receipt import read_receipt, receipt_trouble
from rig.protocol.joined import SILENT_S
from tests.command import PATIENCE_S, is_gone, run_rig
from tests.rig.net.loopback import bad_line, joining, serving
from tests.sweeps import thorough
from tests.waiting import wait_until


@pytest.mark.realtime
def test_killing_the_server_leaves_the_motor_slack_a_readable_log_and_the_ladder_whole(tmp_path):
    folder = tmp_path / "server"
    with ExitStack() as stack:
        server = stack.enter_context(serving(tmp_path, "--players", 1, "--mode", "practice"))
        Ladder(folder).enter_race("1", b"", [Placing("a", "A", 1), Placing("b", "B", 2)], [], True)
        before = Ladder(folder).drivers()
        client = stack.enter_context(
            joining(tmp_path, "Ada", folder / "invite", "--emulate", "gear", "--arm")
        )
        client.wait_for("Motor armed")
        children = client.children()
        time.sleep(2.0)
        killed_ns = time.time_ns()
        server.process.kill()
        summary = client.finish(code=1)
    assert "the force has faded" in client.said
    assert "is lost" in summary["failure"]
    assert "rig.net.client_process" in children
    wait_until(lambda: all(map(is_gone, children.values())), PATIENCE_S)

    log = open_log(summary["log"])
    timed_out = np.flatnonzero(log["ahead_s"])[-1]
    pushed = np.flatnonzero(log["tick_torque_sent_nm"].any(axis=1))[-1]
    after_ms = (log["unix_ns"][pushed] - log["unix_ns"][timed_out]) / 1e6
    print(f"slack {after_ms:.0f} ms after the time-out")
    assert 0 < after_ms < 200
    assert (log["unix_ns"][timed_out] - killed_ns) / 1e9 < 2 * SILENT_S
    with pytest.raises(LogError, match="only the server's log"):
        verify(log.path)

    verdict = verify(folder / "race.mcap")
    assert (verdict.ok, verdict.cut_off, verdict.frames > 60) == (True, True, True)
    assert Ladder(folder).drivers() == before
    with closing(sqlite3.connect(folder / "ladder.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    secret = load_invite(folder / "invite").secret
    for text in (client.said.encode(), server.said.encode(), log.path.read_bytes()):
        assert secret not in text
        assert secret.hex().encode() not in text


@thorough
@pytest.mark.realtime
def test_eight_commands_race_through_a_bad_line_and_all_print_the_servers_result(tmp_path):
    with ExitStack() as stack:
        server = stack.enter_context(serving(tmp_path, "--players", 8, "--laps", 1))
        invite, clients = load_invite(tmp_path / "server/invite"), []
        for number in range(8):
            port = stack.enter_context(bad_line((invite.host, invite.port)))
            replace(invite, port=port).save(path := tmp_path / f"{number}.invite")
            clients.append(stack.enter_context(joining(tmp_path, f"Driver {number}", path)))
        summaries, hosted = [client.finish() for client in clients], server.finish()
    assert [result["finished"] for result in hosted["results"]] == [True] * 8
    assert all(summary["results"] == hosted["results"] for summary in summaries)
    receipt = read_receipt(Path(summaries[0]["races"][0]["receipt"]))
    assert receipt_trouble(receipt, Path(hosted["log"]), invite.fingerprint) == ""
    print(
        [
            round(float(np.percentile(open_log(each["log"])["correction_m"], 99)), 3)
            for each in summaries
        ]
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("serve", "--listen", "47800"), "give HOST:PORT"),
        (("serve", "--mode", "drag", "--players", 9), "at most 4 drivers"),
        (("drive", "--join", "rig1://127.0.0.1:1/ab/cd"), "cut short"),
        (("ladder",), "There is no ladder"),
    ],
)
def test_a_mistake_is_one_line_and_one_json_object(arguments, cause):
    done = run_rig(*arguments, "--json")
    assert done.returncode == 2
    assert cause in json.loads(done.stdout)["error"]
    assert cause in done.stderr
