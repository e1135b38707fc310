"""What a full server costs: 32 clients race on loopback, and its share of the CPU time is taken."""

import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from rig.bench.command import tell
from rig.bench.figure import Figure, Lengths
from rig.net.client import Client
from rig.net.hosting import listening_socket, serve_one_frame
from rig.net.invite import Invite
from rig.net.keys import new_driver_key, new_server_key
from rig.net.ladder import Ladder
from rig.net.messages import Enter, Offer, RaceBegins
from rig.net.rotation import RaceChoice, plan_races
from rig.net.server import Programme, Server
from rig.protocol.joined import DrivenFrame, Seat, WantState
from sim.channels import FRAME_HZ, FRAME_S, MAX_CARS, TICKS_PER_FRAME

IP_AND_UDP_BYTES = 28
LEAD_FRAMES = 2
PATIENCE_S = 600.0
RACES = {
    "in a plain race": RaceChoice(mode="custom", rivals=0, laps=9),
    "with objects": RaceChoice(
        toggles=("combat", "power-plays"), track="docklands", rivals=0, laps=9
    ),
}


class _Driver:
    """A real client, less its prediction. Its controls are those of the server's own AI."""

    def __init__(self, invite: Invite, udp: socket.socket) -> None:
        self._udp, self._address = udp, (invite.host, invite.port)
        udp.connect(self._address)
        self._client = Client(invite, new_driver_key(), False, self._address, 0.0)
        self._seat: Seat | None = None
        self.received = self.sent = 0  # bytes

    def advance(self, server: Server, now_s: float) -> None:
        client = self._client
        with suppress(BlockingIOError):
            while packet := self._udp.recv(2048):
                self.received += len(packet) + IP_AND_UDP_BYTES
                client.quic.receive_datagram(packet, self._address, now_s)
        client.attend(now_s)
        client.for_loop.clear()
        if client.ending:
            raise OSError(f"a client of the benchmark was cut off: {client.ending.reason}")
        while client.announcements:
            news = client.announcements.pop(0)
            if isinstance(news, Offer):
                client.obey(Enter(news.race))
            elif isinstance(news, RaceBegins):
                self._seat = news.seat
                client.obey(WantState(news.race))
        if self._seat and server.race and (race := server.race.world.race):
            wish = race.autopilot(self._seat.vehicle)
            driven = DrivenFrame(wish, (wish.steer_rad,) * TICKS_PER_FRAME)
            client.send_controls(server.race.world.frame + LEAD_FRAMES, driven)
        for packet, _ in client.quic.datagrams_to_send(now_s):
            self.sent += len(packet) + IP_AND_UDP_BYTES
            self._udp.send(packet)


def measure(lengths: Lengths) -> list[Figure]:
    seconds = min(lengths.seconds, 120.0)
    return [figure for name in RACES for figure in _measure(name, seconds)]


def _measure(name: str, seconds: float) -> list[Figure]:
    tell(f"Racing {MAX_CARS} clients on a server for {seconds:g} s, {name}.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        udp = stack.enter_context(listening_socket("127.0.0.1:0"))
        worker, key = stack.enter_context(ThreadPoolExecutor(1)), new_server_key()
        races = plan_races(RACES[name], None, MAX_CARS, 1337)
        programme = Programme(races, 1, folder / "race.mcap")
        server = Server(programme, key, Ladder(folder), worker, lambda line: None)
        invite = Invite("127.0.0.1", udp.getsockname()[1], key.fingerprint, key.secret)
        drivers = [
            _Driver(invite, stack.enter_context(listening_socket("127.0.0.1:0")))
            for _ in range(MAX_CARS)
        ]
        share = _race(server, udp, drivers, worker, seconds)
    down, up = (
        max(getattr(each, way) for each in drivers) / seconds / 1000 for way in ("received", "sent")
    )
    return [
        Figure(
            f"server, {name}",
            100 * share,
            "% of a core",
            100.0,
            f"CPU time of its packets, simulation and log over {seconds:g} s of racing from the "
            f"green light, with {MAX_CARS} clients on loopback. The clock is virtual.",
        ),
        Figure(
            f"traffic of a client, {name}",
            down + up,
            "kB/s",
            100.0,
            f"{down:.0f} kB/s from the server and {up:.0f} kB/s to it, with IP and UDP headers.",
        ),
    ]


def _race(
    server: Server,
    udp: socket.socket,
    drivers: list[_Driver],
    worker: ThreadPoolExecutor,
    seconds: float,
) -> float:
    """Return the share of a core that all but the clients took, from the green light on."""
    now_s = 0.0

    def next_frame() -> float:
        """Return the clients' CPU time."""
        nonlocal now_s
        now_s += FRAME_S
        serve_one_frame(server, udp, now_s)
        began_s = time.thread_time()
        for driver in drivers:
            driver.advance(server, now_s)
        return time.thread_time() - began_s

    while not (server.race and server.race.world.cars["race_time_s"][0]):
        next_frame()
        worker.submit(int).result()  # The virtual clock must not run on while it compiles.
        if now_s > PATIENCE_S:
            raise OSError(f"the benchmark's race did not start: {server.failure}")
    for driver in drivers:
        driver.received = driver.sent = 0
    began_s = time.process_time()
    clients_s = sum(next_frame() for _ in range(round(seconds * FRAME_HZ)))
    worker.submit(int).result()
    return (time.process_time() - began_s - clients_s) / seconds
