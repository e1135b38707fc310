"""One QUIC connection, as a stream of messages and some datagrams each way. It has no socket."""

import logging
import ssl
from collections.abc import Iterator
from typing import Any

import msgspec
from aioquic.quic import events
from aioquic.quic.configuration import QuicConfiguration
from aioquic.quic.congestion.base import register_congestion_control
from aioquic.quic.congestion.reno import RenoCongestionControl
from aioquic.quic.connection import QuicConnection

from rig.net.messages import BadMessage, framed
from rig.protocol.joined import GONE_S

Address = tuple[Any, ...]
Packet = tuple[bytes, Address]

MOST_DATAGRAM_BYTES = 1150  # what always fits QUIC's smallest packet
LEAST_WINDOW_BYTES = 32_000
_CLIENT_STREAM, _SERVER_STREAM = 2, 3  # the first that each end may open for itself alone

logging.getLogger("quic").addHandler(logging.NullHandler())  # It would print a peer's own words.


class _SteadyReno(RenoCongestionControl):
    """Reno takes all loss for congestion, and at 5 % would leave a race too little to go on.

    A race never sends over 100 kB/s, so its window is kept at what that needs.
    """

    def on_packets_lost(self, **loss: Any) -> None:
        super().on_packets_lost(**loss)
        self.congestion_window = max(self.congestion_window, LEAST_WINDOW_BYTES)


register_congestion_control("steady-reno", _SteadyReno)


def configuration(is_client: bool) -> QuicConfiguration:
    return QuicConfiguration(
        is_client=is_client,
        alpn_protocols=["rig"],
        congestion_control_algorithm="steady-reno",
        idle_timeout=GONE_S,
        max_datagram_frame_size=1200,
        max_data=1 << (20 if is_client else 16),
        max_stream_data=1 << (20 if is_client else 16),
        # No authority vouches for a server. The client checks its certificate against the invite.
        verify_mode=ssl.CERT_NONE,
    )


class Connection:
    def __init__(self, quic: QuicConnection) -> None:
        self.quic = quic
        self._is_client = quic.configuration.is_client
        self._stream = _CLIENT_STREAM if self._is_client else _SERVER_STREAM

    def send(self, message: msgspec.Struct) -> None:
        self.send_bytes(framed(message, compressed=not self._is_client))

    def send_bytes(self, data: bytes) -> None:
        if not self.quic.is_closing():
            self.quic.send_stream_data(self._stream, data)

    def send_datagrams(self, datagrams: list[bytes]) -> bool:
        """These replace any that are still waiting. Return whether none was."""
        waiting = self.quic._datagrams_pending  # aioquic has no bound on it, and no way to ask.
        had_gone = not waiting
        waiting.clear()
        for datagram in datagrams:
            self.quic.send_datagram_frame(datagram)
        return had_gone

    def take_events(self, now_s: float) -> Iterator[events.QuicEvent]:
        if (timer_s := self.quic.get_timer()) is not None and timer_s <= now_s:
            self.quic.handle_timer(now_s)
        return iter(self.quic.next_event, None)

    def stream_data(self, event: events.StreamDataReceived) -> bytes:
        if event.stream_id != _CLIENT_STREAM + _SERVER_STREAM - self._stream:
            raise BadMessage("a message came on a stream that is not in use")
        return event.data

    def require_datagrams(self) -> None:
        if (self.quic.get_datagram_frame_capacity() or 0) < MOST_DATAGRAM_BYTES:
            raise BadMessage(f"the other end takes no datagrams of {MOST_DATAGRAM_BYTES} bytes")
