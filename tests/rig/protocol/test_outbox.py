"""What the loop queues arrives whole and in order, whatever its size."""

import errno
import socket
from contextlib import ExitStack

import msgspec
import pytest

from rig.protocol.drive_config import Progress
from rig.protocol.outbox import Joiner, Outbox
from rig.protocol.sockets import Link, socket_pair
from rig.supervisor.main import waiting_reports
from tests.rig.log.drives import make_frames, make_setup

FRAMES = make_frames(range(2, 6))


@pytest.fixture
def ends(tmp_path):
    """The loop's socket, and a way to start a child at its other end."""
    with ExitStack() as stack:
        loop, far_loop, _, far_supervisor = map(stack.enter_context, socket_pair() + socket_pair())
        yield loop, lambda: Link(make_setup(tmp_path / "a.mcap"), far_loop, far_supervisor)


def queued(loop, keyframe):
    outbox = Outbox(loop, 10)
    for frame, state in zip(FRAMES, (b"", keyframe, b"", keyframe), strict=True):
        assert outbox.put(frame.rig.tobytes() + frame.rows.tobytes() + state)
    return outbox


def received(outbox, link):
    frames = []
    while outbox:
        outbox.flush()
        frames += link.frames()
    return [(frame.rig["frame"], frame.keyframe) for frame in frames]


@pytest.mark.parametrize(
    ("buffer_bytes", "size"), [(4096, 20_000), (1 << 20, 300_000), (1 << 16, 10**6)]
)
def test_a_message_too_large_for_one_packet_arrives_with_the_backlog(ends, buffer_bytes, size):
    loop, start = ends
    loop.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, buffer_bytes)
    state = bytes(range(250)) * (size // 250)
    assert received(queued(loop, state), start()) == [(2, b""), (3, state), (4, b""), (5, state)]


def test_a_child_that_starts_within_a_message_loses_that_one_alone(ends):
    loop, start = ends
    outbox = queued(loop, bytes(10**6))
    outbox.flush()
    assert len(start().frames()) == 1
    assert received(outbox, start()) == [(4, b""), (5, bytes(10**6))]


def test_a_kernel_short_of_memory_is_not_taken_for_a_closed_peer(ends, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOBUFS, "No buffer space available")

    loop, start = ends
    outbox = queued(loop, b"state")
    with monkeypatch.context() as short:
        short.setattr(socket.socket, "send", refuse)
        outbox.wait_until_sent(0.03)
    assert [number for number, _ in received(outbox, start())] == [2, 3, 4, 5]


def test_a_large_fields_progress_reaches_the_supervisor():
    progress = Progress(frame=bytes(6000))
    ours, loop = socket_pair()
    with ours, loop:
        loop.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4700)
        outbox = Outbox(loop, 1)
        outbox.put(msgspec.msgpack.encode(progress))
        outbox.flush()
        joiner = Joiner()
        reports = waiting_reports(ours, joiner)
        outbox.flush()
        assert reports + waiting_reports(ours, joiner) == [progress]


def test_a_full_outbox_still_takes_what_must_not_be_lost():
    ours, loop = socket_pair()
    with ours, loop:
        outbox = Outbox(loop, 1)
        assert [outbox.put(b"a"), outbox.put(b"b")] == [True, False]
        assert outbox.put(b"lap", even_if_full=True)
        outbox.flush()
        assert [ours.recv(9), ours.recv(9)] == [b"a", b"lap"]
