"""A child's end of the sockets."""

import os

import msgspec
import numpy as np

from rig.protocol.frame import RIG_DTYPE
from rig.protocol.sockets import Link, read_setup_file, setup_file, socket_pair
from sim.frame_tables import ROW_DTYPE
from tests.rig.log.drives import make_setup


def test_a_backlog_comes_in_batches_and_the_end_of_the_drive_brings_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr("rig.protocol.sockets.MAX_FRAMES_AT_ONCE", 3)
    (loop, far_loop), (supervisor, far_supervisor) = socket_pair(), socket_pair()
    with loop, far_loop, supervisor, far_supervisor:
        link = Link(make_setup(tmp_path / "drive.mcap"), far_loop, far_supervisor)
        rig = np.zeros((), RIG_DTYPE)
        for number in range(10):
            rig["frame"] = number
            loop.send(rig.tobytes() + bytes(ROW_DTYPE.itemsize))

        assert [frame.rig["frame"] for frame in link.frames()] == [0, 1, 2]
        assert not link.ended
        supervisor.close()
        assert [frame.rig["frame"] for frame in link.frames()] == [3, 4, 5, 6, 7, 8, 9]
        assert link.ended


def test_a_setup_is_handed_over_by_a_python_without_memfd_create(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "memfd_create", raising=False)
    setup = make_setup(tmp_path / "drive.mcap")
    with os.fdopen(setup_file(setup), "rb") as file:
        assert read_setup_file(file.fileno()) == msgspec.msgpack.encode(setup)
