"""Our own decoders, given damaged copies of real messages. Each is taken or refused, never more."""

import random
from contextlib import suppress

import msgspec
import numpy as np
import pytest
import zstandard
from aioquic.quic.events import DatagramFrameReceived, StreamDataReceived
from hypothesis import given
from hypothesis import strategies as st

from rig.net import messages
from rig.net.controls import ControlQueue, pack_controls, pack_frame, unpack_controls, unpack_frame
from rig.net.messages import LENGTH, BadMessage, Enter, Lobby, Offer, RaceBegins
from rig.net.pages import pages_of
from rig.protocol.joined import DrivenFrame, LastTables, TurnDial, WantState
from sim.channels import PHASES
from sim.controls import Controls, quantise_pedal, quantise_steer
from sim.frame_tables import OBJECT_DTYPE, ROW_DTYPE
from sim.vehicles.parts.look import Customization
from sim.vehicles.parts.spec import Tune
from tests.rig.net.virtual import Network
from tests.sweeps import ACCEPTANCE

ROUNDS = 50_000 if ACCEPTANCE else 600
ODD_VALUES = [
    None,
    -1,
    0,
    2**63,
    -(2**63),
    1e308,
    float("nan"),
    "",
    "\x1b",
    "x" * 300,
    b"",
    [],
    {},
    True,
]


def damaged(data, noise):
    data = bytearray(data)
    for _ in range(noise.choice([1, 1, 2, 8])):
        at = noise.randrange(len(data) + 1)
        data[at : at + noise.choice([0, 1, 1, 1, 4, 99])] = noise.randbytes(
            noise.choice([0, 1, 1, 1, 4])
        )
    return bytes(data)


def with_an_odd_value(value, noise):
    """Damaged bytes are mostly refused at once. This gets further in."""
    if not (isinstance(value, dict | list | tuple) and value) or noise.random() < 0.05:
        return noise.choice(ODD_VALUES)
    copy = dict(value) if isinstance(value, dict) else list(value)
    key = noise.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    copy[key] = with_an_odd_value(copy[key], noise)
    return copy


def mutant(message, noise):
    body = msgspec.msgpack.encode(message)
    if noise.random() < 0.5:
        return damaged(body, noise)
    return msgspec.msgpack.encode(with_an_odd_value(msgspec.msgpack.decode(body), noise))


@pytest.fixture
def racing(tmp_path):
    network = Network(tmp_path, rivals=1)
    peer = network.join()
    return network.run(1.0), peer


def test_nothing_that_a_driver_sends_raises_anything_but_a_refusal(racing):
    (network, peer), noise, taken = racing, random.Random(1), 0
    server, (visitor,) = network.server, network.server.door._visitors
    entry = Enter(
        1, tune=Tune(engine_level=2, compound="sport"), look=Customization(), assists=("abs",)
    )
    hello = peer.key.hello(visitor.nonce, network.key.fingerprint, network.key.secret, False)
    samples = [entry, entry, WantState(1), TurnDial(1, "abs", True), hello, messages.own_versions()]
    frame = pack_frame(DrivenFrame(Controls(throttle=0.5), (0.1,) * 8))
    for number in range(ROUNDS):
        with suppress(BadMessage):
            body = mutant(noise.choice(samples), noise)
            for message in messages.guest_reader().messages(LENGTH.pack(len(body)) + body):
                server.door._take(visitor, message)
                taken += 1
        server.race.seats[0].controls = ControlQueue()
        with suppress(BadMessage):
            controls = pack_controls(1, number, server.race.world.frame + 1, [frame] * 3)
            server.serve(visitor, damaged(controls, noise))
        if number % 20 == 0:
            server.race.step()
    assert 0 < taken < ROUNDS / 2
    assert np.isfinite(server.race.world.cars["x_m"]).all()


def test_nothing_that_a_server_sends_raises_anything_but_a_refusal(racing):
    (network, peer), noise, taken = racing, random.Random(2), 0
    client, race = peer.client, network.server.race
    tables = bytes(race.world.frame_bytes)
    begins = msgspec.structs.replace(peer.last(RaceBegins), tables=tables)
    samples = [
        peer.last(Offer),
        begins,
        Lobby((), 0, "Hello"),
        LastTables(1, tables, race.incidents),
    ]
    for _ in range(ROUNDS // 5):
        body = zstandard.compress(mutant(noise.choice(samples), noise))
        client._reader, client.ending = messages.server_reader(), None
        with suppress(BadMessage):
            client._handle(
                StreamDataReceived(
                    data=LENGTH.pack(len(body)) + body, end_stream=False, stream_id=3
                )
            )
            taken += 1
        client.announcements.clear()
    assert 0 < taken < ROUNDS / 10

    client._begin(begins)
    for number in range(ROUNDS):
        race.world.frame = number
        for table in (race.world.cars, race.world.states):  # The packing is sound; the figures not.
            raw = np.asarray(table).view(np.uint8).ravel()
            raw[noise.randrange(len(raw))] = noise.randrange(256)
        datagram = noise.choice(race.shared_datagrams())
        for each in (
            datagram,
            damaged(datagram, noise),
            damaged(b"S" + zstandard.compress(b"\x80"), noise),
        ):
            with suppress(BadMessage):
                client._handle(DatagramFrameReceived(data=each))
        rows = np.frombuffer(client._mirror.next_tables(number), ROW_DTYPE, 2)
        assert all(np.isfinite(rows[name]).all() for name in ("x_m", "z_m", "attitude", "score"))
        assert 0 <= rows["phase"].min() <= rows["phase"].max() < len(PHASES)


@given(
    angles_rad=st.lists(st.floats(-1.9, 1.9), min_size=8, max_size=8),
    pedals=st.lists(st.floats(0, 1), min_size=4, max_size=4),
    buttons=st.lists(st.booleans(), min_size=7, max_size=7),
    gear=st.none() | st.integers(-1, 8),
)
def test_controls_reach_the_server_exactly_as_the_solver_takes_them(
    angles_rad, pedals, buttons, gear
):
    def driven(angles_rad, pedals):
        return DrivenFrame(
            Controls(angles_rad[0], *pedals, *buttons[:2], gear, *buttons[2:]), tuple(angles_rad)
        )

    datagram = pack_controls(1, 2, 3, [pack_frame(driven(angles_rad, pedals))])
    wanted = driven([*map(quantise_steer, angles_rad)], map(quantise_pedal, pedals))
    assert unpack_frame(unpack_controls(datagram).frames[0]) == wanted


@pytest.mark.parametrize(("vehicles", "objects"), [(1, 0), (32, 160)])
def test_every_channel_of_every_row_is_on_one_page(vehicles, objects):
    pages = pages_of(vehicles, objects)
    places = np.concatenate([page.places for page in pages])
    assert len(set(places)) == len(places)
    assert max(len(page.places) for page in pages) <= 1080
    sent = np.zeros(vehicles * ROW_DTYPE.itemsize + objects * OBJECT_DTYPE.itemsize, np.uint8)
    sent[places] = 1
    rows = np.frombuffer(sent, ROW_DTYPE, vehicles)
    for table in (rows, np.frombuffer(sent, OBJECT_DTYPE, objects, rows.nbytes)):
        assert all(table[name].all() for name in table.dtype.names)
