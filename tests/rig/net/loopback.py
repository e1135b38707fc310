"""`rig serve` and `rig drive --join` as real processes, and a bad line between them."""

import heapq
import random
import select
import socket
import threading
import time
from contextlib import contextmanager, suppress

from tests.command import running_rig
from tests.rig.net.virtual import BAD_LINE, PADDOCK

HEADLESS = ("--autopilot", "--no-view", "--no-audio")


@contextmanager
def serving(folder, *options):
    (own := folder / "server").mkdir()
    fixed = ("--listen", "127.0.0.1:0", "--invite", own / "invite", "--data", own)
    race = ("--mode", "custom", "--track", PADDOCK, "--rivals", 0, "--log", own / "race.mcap")
    with running_rig(own, "serve", *fixed, *race, *options) as server:
        server.wait_for("can join")
        yield server


@contextmanager
def joining(folder, name, invite, *options):
    (own := folder / name).mkdir()
    arguments = ("--join", invite, "--name", name, "--log", own / "drive.mcap", *HEADLESS, *options)
    with running_rig(own, "drive", *arguments) as client:
        yield client


@contextmanager
def bad_line(server, is_dead=lambda: False):
    """Yield the port of a relay on loopback that delays, reorders and loses a client's packets."""
    near, far = (socket.socket(socket.AF_INET, socket.SOCK_DGRAM) for _ in range(2))
    for end in (near, far):
        end.bind(("127.0.0.1", 0))
    stop, noise, held, client = threading.Event(), random.Random(1), [], [None]

    def relay():
        while not stop.is_set():
            wait_s = max(held[0][0] - time.monotonic(), 0.0) if held else 0.1
            for end in select.select([near, far], [], [], wait_s)[0]:
                packet, source = end.recvfrom(2048)
                client[0] = source if end is near else client[0]
                delay_s = BAD_LINE["round_trip_s"] / 2 + noise.uniform(-1, 1) * BAD_LINE["jitter_s"]
                if noise.random() >= BAD_LINE["loss"] and not is_dead():
                    heapq.heappush(held, (time.monotonic() + delay_s, end is near, packet))
            while held and held[0][0] <= time.monotonic():
                _, is_outward, packet = heapq.heappop(held)
                with suppress(OSError):
                    far.sendto(packet, server) if is_outward else near.sendto(packet, client[0])

    thread = threading.Thread(target=relay)
    with near, far:
        thread.start()
        try:
            yield near.getsockname()[1]
        finally:
            stop.set()
            thread.join()
