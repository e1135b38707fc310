from types import SimpleNamespace

import msgspec

from rig.protocol.drive_config import LoopCommand, Progress
from rig.protocol.messages import Notice
from rig.protocol.sockets import drain, socket_pair
from rig.supervisor.main import Supervisor, waiting_reports
from tests.waiting import wait_until


def test_a_late_supervisor_skips_stale_progress_but_no_notice_or_change_of_the_motor():
    armed = [Progress(frames=frames, motor="armed") for frames in range(20)]
    fault, notice = Progress(frames=20, motor="fault"), Notice("unplugged")
    ours, loop = socket_pair()
    with ours, loop:
        for report in (*armed[:10], notice, *armed[10:], fault):
            loop.send(msgspec.msgpack.encode(report))

        assert waiting_reports(ours) == [armed[9], notice, armed[19], fault]


def test_space_in_the_terminal_reaches_the_loop_while_a_menu_is_held_up_by_a_file():
    supervisor = Supervisor(None, None, SimpleNamespace(commands=lambda: ["disarm"]))
    supervisor._outcome.driver, heard = "wheel", set()

    def slow_menu():
        def has_both():
            orders = drain(supervisor._loop_end)
            heard.update(msgspec.msgpack.decode(each, type=LoopCommand).command for each in orders)
            return heard == {"disarm", None}  # None is the heartbeat.

        wait_until(has_both)
        return "read"

    with supervisor._line, supervisor._loop_end, supervisor._worker:
        assert supervisor._patiently(slow_menu) == "read"
