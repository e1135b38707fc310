"""One format, sent to one address."""

import socket
from collections.abc import Callable

from rig.protocol.settings import OutputSettings, Target
from rig.telemetry import forza, lfs
from rig.telemetry.sample import Sample

ENCODERS: dict[str, Callable[[Sample, OutputSettings], bytes]] = {
    "forza-324": lambda sample, _: forza.horizon(sample),
    "forza-331": lambda sample, _: forza.motorsport(sample),
    "outgauge": lambda sample, settings: lfs.outgauge(sample, settings.outgauge_id),
    "outsim": lambda sample, settings: lfs.outsim(sample, settings.outsim_id),
    "outsim-extended": lambda sample, settings: lfs.outsim_extended(sample, settings.outsim_id),
}


class Stream:
    """The constructor raises OSError if the host cannot be found."""

    def __init__(
        self, target: Target, settings: OutputSettings, tell: Callable[[str], None]
    ) -> None:
        self._target, self._settings, self._tell = target, settings, tell
        found = socket.getaddrinfo(target.host, target.port, type=socket.SOCK_DGRAM)
        # Of a name's addresses, IPv4 comes first: few receivers listen on anything else.
        first = next((each for each in found if each[0] == socket.AF_INET), found[0])
        family, self._address = first[0], first[4]
        # It stays unconnected, so that a receiver which starts late causes no errors.
        self._socket = socket.socket(family, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        self._warned = False

    def send(self, sample: Sample, now_s: float) -> None:
        packet = ENCODERS[self._target.format](sample, self._settings)
        try:
            self._socket.sendto(packet, self._address)
        except OSError as error:
            if not self._warned:
                self._tell(f"Cannot send {self._target}: {error.strerror}. It is tried again.")
            self._warned = True

    def close(self, last: Sample | None, now_s: float) -> None:
        if last:
            self.send(last, now_s)
        self._socket.close()
