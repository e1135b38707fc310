import msgspec

from rig.protocol.drive_config import Progress
from rig.protocol.messages import Notice
from rig.protocol.sockets import socket_pair
from rig.supervisor.main import waiting_reports


def test_a_late_supervisor_skips_stale_progress_but_no_notice_or_change_of_the_motor():
    armed = [Progress(frames=frames, motor="armed") for frames in range(20)]
    fault, notice = Progress(frames=20, motor="fault"), Notice("unplugged")
    ours, loop = socket_pair()
    with ours, loop:
        for report in (*armed[:10], notice, *armed[10:], fault):
            loop.send(msgspec.msgpack.encode(report))

        assert waiting_reports(ours) == [armed[9], notice, armed[19], fault]
