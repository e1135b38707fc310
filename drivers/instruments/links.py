"""Opening an instrument's port: a serial device, or tcp://HOST:PORT."""

import socket
from urllib.parse import urlsplit

from drivers.device import DeviceError, DeviceGone
from drivers.instruments.sensor import Link
from drivers.serial_port import MAX_READ_BYTES, Port

SCPI_PORT = 5025
CONNECT_PATIENCE_S = 3.0


def open_link(port: str, baud: int) -> Link:
    return SocketLink(port) if port.startswith("tcp://") else Port(port, baud)


class SocketLink:
    def __init__(self, address: str) -> None:
        self._address, self._unsent = address, b""
        try:
            parts = urlsplit(address)
            if not parts.hostname:
                raise ValueError("it names no host")
            place = parts.hostname, parts.port or SCPI_PORT
            self._socket = socket.create_connection(place, CONNECT_PATIENCE_S)
        except (OSError, ValueError) as error:
            raise DeviceError(
                f"{address} cannot be reached: {getattr(error, 'strerror', None) or error}. "
                "Check that the instrument is on, and write its address as tcp://HOST:PORT."
            ) from None
        self._socket.setblocking(False)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def read(self) -> bytes:
        self._flush()
        try:
            if data := self._socket.recv(MAX_READ_BYTES):
                return data
        except BlockingIOError:
            return b""
        except OSError:
            pass
        raise self._gone()

    def send(self, frame: bytes) -> bool:
        """Send a whole frame, or return False and send none of it while the last is stuck."""
        if self._unsent:
            return False
        self._unsent = frame
        self._flush()
        return True

    def close(self) -> None:
        self._socket.close()

    def _flush(self) -> None:
        try:
            if self._unsent:
                self._unsent = self._unsent[self._socket.send(self._unsent) :]
        except BlockingIOError:
            return
        except OSError:
            raise self._gone() from None

    def _gone(self) -> DeviceGone:
        return DeviceGone(f"{self._address} closed the connection.")
