"""The process that writes the log of `rig.open_wheel`. It outlives a script that is killed."""

import socket
import sys
from pathlib import Path

import msgspec

from rig.log import layout
from rig.log.carless_recorder import CarlessRecorder
from rig.protocol.sockets import read_setup_file
from rig.protocol.wheel_frame import WHEEL_DTYPE, WheelConfig


def main() -> None:
    config_file, line = map(int, sys.argv[1:])
    config = msgspec.msgpack.decode(read_setup_file(config_file), type=WheelConfig)
    recorder = CarlessRecorder(Path(config.log_path), config.metadata, layout.WHEEL_KIND)
    with socket.socket(fileno=line) as loop:
        loop.setblocking(True)
        while row := loop.recv(WHEEL_DTYPE.itemsize):
            recorder.add(row)
    recorder.close()
    sys.exit(recorder.trouble or None)


if __name__ == "__main__":
    main()
