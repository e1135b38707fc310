"""What a server refuses while its race goes on, and what a client refuses of a server."""

import dataclasses
import random

import msgspec
import pytest
from msgspec.structs import replace

from rig.log.verify import verify
from rig.net import messages
from rig.net.client import Client
from rig.net.controls import pack_controls, pack_frame
from rig.net.door import HELLO_WITHIN_S, MOST_STRANGERS_FROM_A_HOST
from rig.net.keys import new_driver_key
from rig.net.messages import LENGTH, MOST_CLIENT_BYTES, Enter, Lobby, Offer, framed
from rig.protocol.joined import DrivenFrame, WantState, WholeState
from sim.controls import Controls
from sim.vehicles.parts.spec import Tune
from tests.rig.net.virtual import SERVER, IdlePeer, Network

REFUSED_WITHIN_S = 0.25  # on a line of 10 ms
FULL_BRAKE = pack_frame(DrivenFrame(Controls(brake=1.0), (0.0,) * 8))


@pytest.fixture(scope="module")
def racing(tmp_path_factory):
    """One honest driver is in a race throughout, and at the end its log must verify."""
    folder = tmp_path_factory.mktemp("server")
    network = Network(folder, laps=99, log=folder / "race.mcap")
    network.honest = network.join("Honest")
    yield network.run_to_the_green()
    network.server.stop()
    assert verify(network.run(1.0).server.reports[0].log).ok


@pytest.fixture
def network(racing):
    honest, first = racing.honest, len(racing.honest.frames)
    yield racing
    racing.run(0.1)
    racing.peers = {honest.address: honest}
    assert honest.client.ending is None
    assert racing.server.race.seats[0].is_driven
    assert honest.channel("correction_m")[first:].max() < 0.01


def refusal_of(network, peer, within_s=REFUSED_WITHIN_S):
    network.run(within_s, lambda: peer.client.ending)
    assert peer.client.ending.is_failure
    return peer.client.ending.reason


def admitted(network, name="Guest"):
    peer = network.join(name, kind=IdlePeer)
    network.run(1.0, lambda: peer.last(Offer))
    return peer


def test_a_wrong_secret_is_refused_and_learns_nothing_of_the_race(network):
    peer = network.join(kind=IdlePeer, invite=dataclasses.replace(network.invite, secret=bytes(16)))
    assert "secret is wrong" in refusal_of(network, peer)
    assert peer.heard == [peer.client.ending]


def test_a_wrong_certificate_is_refused_before_anything_is_sent(network):
    sent = []

    class Watched(Client):
        def send(self, message):
            sent.append(message)

    invite = dataclasses.replace(network.invite, fingerprint=bytes(32))
    peer = network.join(kind=IdlePeer, invite=invite, client=Watched)
    assert "certificate is not the invite's" in refusal_of(network, peer)
    assert sent == []


@pytest.mark.parametrize("change", [{"protocol": 2}, {"physics": 1}, {"layout": "0123"}])
def test_another_version_is_refused_by_name(network, change):
    class Other(Client):
        def send(self, message):
            is_versions = isinstance(message, messages.Versions)
            super().send(replace(message, release="9.9", **change) if is_versions else message)

    reason = refusal_of(network, network.join(kind=IdlePeer, client=Other))
    assert "the driver rig 9.9" in reason
    assert "Both need the same release" in reason


def test_a_greeting_that_is_replayed_on_another_connection_is_refused(network):
    greetings = []

    class Replaying(Client):
        def send(self, message):
            if isinstance(message, messages.Hello):
                greetings.append(message)
                message = greetings[0]
            super().send(message)

    first = network.join(kind=IdlePeer, client=Replaying)
    network.run(1.0, lambda: first.last(Offer))
    assert "secret is wrong" in refusal_of(network, network.join(kind=IdlePeer, client=Replaying))
    assert first.client.ending is None


def test_someone_with_the_invite_cannot_pass_as_another_driver(network):
    thief = new_driver_key("Thief")

    class Borrowed(type(thief)):
        public_key = network.honest.key.public_key

    peer = network.join(kind=IdlePeer, key=Borrowed(private_key=thief.private_key, name="Thief"))
    assert "did not sign" in refusal_of(network, peer)


def test_replayed_packets_and_controls_change_nothing(network):
    honest, elsewhere = network.honest, ("127.0.0.1", 9)
    copies = [packet for packet, source in network.overheard if source == honest.address]
    for packet in copies[:5] + copies[-100:]:
        network.server.door.receive(packet, honest.address, network.now_s)
        network.server.door.receive(packet, elsewhere, network.now_s)
    before = network.server.door.refusals["late or repeated controls"]
    frame = network.server.race.world.frame + 3
    honest.client.quic.send_datagram_frame(pack_controls(1, 1, frame, [FULL_BRAKE]))
    for packet, _ in honest.client.quic.datagrams_to_send(network.now_s):
        network.send(packet, honest.address, SERVER)
    assert network.run(0.5).server.door.refusals["late or repeated controls"] == before + 1


def tuned(**changes):
    entry = msgspec.to_builtins(Enter(1))
    body = msgspec.msgpack.encode(entry | {"tune": entry["tune"] | changes})
    return LENGTH.pack(len(body)) + body


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (LENGTH.pack(MOST_CLIENT_BYTES + 1), "8193 bytes is over the limit of 8192"),
        (LENGTH.pack(3) + b"\xc1\x00\x00", "malformed"),
        (LENGTH.pack(8000) + b"\x81\xa1a" + b"\x91" * 7997, "malformed"),
        (framed(WholeState(1, 1, b"my own state"), False), "malformed"),
        (framed(messages.own_versions(), False), "out of turn"),
        (tuned(engine_level=9), "the tune is out of range"),
        (tuned(downforce=float("nan")), "the tune is out of range"),
        (tuned(compound="\x1b[2J"), "the tune is out of range"),
        (framed(Enter(1, tune=Tune(fuel_kg=900.0)), False), "the tune is out of range"),
        (framed(Enter(1, vehicle=3), False), "not among those on offer"),
        (framed(Enter(1, assists=("auto-brake",)), False), "allowed up to dial 30"),
        (framed(WantState(1), False) * 60, "limit of 10 a second"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_message_ends_that_connection_with_its_cause(network, data, cause):
    peer = admitted(network)
    peer.client.send_bytes(data)
    assert cause in refusal_of(network, peer)
    assert all(line.isprintable() for line in network.said)


@pytest.mark.parametrize(
    ("datagrams", "cause"),
    [
        ([b"x" * 1100], "1100 bytes is malformed"),
        ([pack_controls(1, n, 1, [FULL_BRAKE]) for n in range(600)], "limit of 150 a second"),
    ],
    ids=["oversized", "flood"],
)
def test_bad_datagrams_end_that_connection(network, datagrams, cause):
    peer = admitted(network)
    peer.client.send_datagrams(datagrams)
    assert cause in refusal_of(network, peer)


def test_a_pedal_past_its_travel_costs_a_driver_the_seat_and_the_ai_drives_on(tmp_path):
    network = Network(tmp_path)
    peer = network.join()
    network.run(2.0)
    pressed_too_far = FULL_BRAKE[:18] + b"\xff\xff" + FULL_BRAKE[20:]
    peer.drive = None
    peer.client.send_datagrams([pack_controls(1, 10**6, 200, [pressed_too_far])])
    assert "a control is out of range" in refusal_of(network, peer)
    network.run_to_the_green()


def test_a_flood_of_packets_and_handshakes_is_dropped(network):
    door, noise = network.server.door, random.Random(1)
    before = door.refusals["packets"]
    for _ in range(5000):
        door.receive(
            noise.randbytes(noise.choice([0, 1, 40, 1200])), ("127.0.0.1", 9), network.now_s
        )
    assert door.refusals["packets"] == before + 5000
    for port in range(MOST_STRANGERS_FROM_A_HOST + 20):
        stranger = Client(network.invite, network.honest.key, False, SERVER, network.now_s)
        door.receive(
            stranger.quic.datagrams_to_send(network.now_s)[0][0], ("127.0.0.2", port), network.now_s
        )
    assert door.refusals["packets"] >= before + 5020
    assert admitted(network.run(0.5)).client.ending is None


def test_a_connection_that_never_shows_an_invite_is_closed(tmp_path):
    class Silent(Client):
        def send(self, message):
            pass

    network = Network(tmp_path)
    peer = network.join(kind=IdlePeer, client=Silent)
    assert "closed the connection" in refusal_of(network, peer, HELLO_WITHIN_S + 1)


@pytest.mark.parametrize("name", ["\x1b]0;owned\x07", "two\nlines", "\u202eada", "x" * 25, " "])
def test_a_name_that_is_not_one_plain_line_is_refused(network, name):
    class Named(Client):
        def send(self, message):
            super().send(
                replace(message, name=name) if isinstance(message, messages.Hello) else message
            )

    assert "a name is 1 to 24" in refusal_of(network, network.join(kind=IdlePeer, client=Named))
    assert all(line.isprintable() for line in network.said)


def test_a_stock_race_refuses_any_tune(tmp_path):
    network = Network(tmp_path, stock=True)
    peer = network.join(kind=IdlePeer, tune=Tune(engine_level=1))
    assert "allows no tunes" in refusal_of(network, peer)


def only_visitor(network):
    (visitor,) = network.server.door._visitors
    return visitor


def changed_offer(offer, path, value):
    table = inner = msgspec.to_builtins(offer)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    return table


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (("world", "track", "width_m"), -4.0, "width_m"),
        (("world", "track", "name"), "\x1b[2J", "control characters"),
        (("world", "track", "script"), "import os", "unknown field"),
        (("world", "track", "points", 1, "radius_m"), 9000.0, "cannot be built"),
        (("world", "entries", 0, "car", "body", "mass_kg"), float("inf"), "mass_kg"),
        (("world", "entries", 0, "car", "front", "tyre"), "/etc/hostname", "tyre"),
        (("world", "entries", 0, "car", "kind"), "os:system", "no kind named"),
        (("world", "outside_vehicle"), "evil.py", "outside vehicle"),
        (("world", "weather"), "frogs", "no weather named"),
        (("mode", "scoring"), "eval", "scoring"),
    ],
    ids=lambda each: each[-1] if isinstance(each, tuple) else "",
)
def test_a_client_checks_what_a_server_sends_as_it_would_a_file(tmp_path, path, value, cause):
    network = Network(tmp_path, players=2)
    peer = admitted(network)
    only_visitor(network).send(changed_offer(peer.last(Offer), path, value))
    reason = refusal_of(network, peer)
    assert cause in reason
    assert reason.isprintable()


def test_a_client_refuses_a_message_that_unpacks_past_its_limit(tmp_path):
    network = Network(tmp_path, players=2)
    peer = admitted(network)
    only_visitor(network).send(Lobby((), 0, " " * (messages.MOST_SERVER_BYTES + 1)))
    assert "unpacks to over the limit" in refusal_of(network, peer)


@pytest.mark.parametrize("field", ["sample", "speed", "gear"])
def test_a_wild_state_from_the_server_ends_the_drive_and_never_reaches_the_solver(tmp_path, field):
    network = Network(tmp_path)
    peer = network.join(emulate="gear")
    world = network.run(1.5).server.race.world
    state = world.states.copy()
    state.ground.sample, state.speed_mps, state.driveline.gear = (
        10**9 * (field == "sample"),
        float("nan") if field == "speed" else 0.0,
        99 if field == "gear" else 1,
    )
    peer.remote.prediction.is_lost = True
    peer.client.for_loop.append(WholeState(1, world.frame, state.tobytes()))
    network.run(0.3)
    assert "the server sent what cannot be used" in peer.remote.failure
    assert peer.drive.over
