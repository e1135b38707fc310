"""Instruments, over a pseudo-terminal and a local socket as well as from bytes."""

import os
import pty
import socket
import termios
import time
from contextlib import closing

import pytest

from drivers.device import DeviceError
from drivers.instruments.links import open_link
from drivers.instruments.sensor import Sensor, SensorSettings
from tests.waiting import wait_until

MS = 1_000_000


class Wire:
    def __init__(self):
        self.coming, self.sent = b"", []

    def read(self):
        data, self.coming = self.coming, b""
        return data

    def send(self, frame):
        self.sent.append(frame)
        return True


def hear(sensor, wire, data, at_ms=1):
    wire.coming = data
    return sensor.poll(at_ms * MS)


@pytest.mark.parametrize(
    ("line", "settings", "values"),
    [
        (b"12.5\r\n", {}, [12.5]),
        (b"-1.25E+01\r", {}, [-12.5]),
        (b"CH1: -  3.5 Nm\n", {}, [-3.5]),
        (b"1500,7.5;20\n", {"field": 2}, [7.5]),
        (b"1100\n", {"scale": 0.01, "offset": -1.0}, [10.0]),
        (b"1,25\n", {}, []),
        (b"+9.9E37\n9.91E37\n1e999\nnan\n\xff\xfe\n", {}, []),
        (b"7\n", {"field": 2}, []),
    ],
)
def test_a_line_gives_its_number_or_nothing(line, settings, values):
    sensor = Sensor("torque", "port", wire := Wire(), SensorSettings(**settings))
    assert hear(sensor, wire, b"34\n") == [], "the stream was joined in mid-line"
    assert hear(sensor, wire, line[:2]) + hear(sensor, wire, line[2:]) == values
    assert sensor.is_silent(2 * MS, 0.1) == (not values)


def test_endless_bytes_are_dropped_and_blamed_on_the_baud_rate():
    sensor = Sensor("torque", "port", wire := Wire(), SensorSettings())
    assert hear(sensor, wire, b"\n" + b"1" * 1000) == []
    assert "baud" in sensor.why_silent()
    assert hear(sensor, wire, b"1\n2\n") == [2.0]


def test_scpi_has_one_query_out_at_a_time_and_keeps_to_its_rate():
    settings = SensorSettings("scpi", setup=("*CLS",), query="MEAS?", rate_hz=50.0)
    sensor = Sensor("torque", "port", wire := Wire(), settings)
    for at_ms, data in ((1, b""), (2, b""), (3, b"Acme,T1,7,1.0\n"), (22, b""), (500, b"")):
        assert hear(sensor, wire, data, at_ms) == []
    assert (wire.sent, sensor.identity) == ([b"*CLS\n", b"*IDN?\n", b"MEAS?\n"], "Acme,T1,7,1.0")
    assert hear(sensor, wire, b"+2.0E+00\n", 501) == [2.0]
    assert hear(sensor, wire, b"+3.0E+00\n", 503) == [3.0]
    assert len(wire.sent) == 4
    hear(sensor, wire, b"", 521), hear(sensor, wire, b"", 1600)
    assert len(wire.sent) == 6, "a query that was lost is sent again"


def test_a_serial_port_is_read_at_its_baud_rate_until_it_is_unplugged():
    ours, theirs = pty.openpty()
    port = os.ttyname(theirs)
    with closing(Sensor("pedal", port, open_link(port, 9600), SensorSettings())) as sensor:
        assert termios.tcgetattr(theirs)[4] == termios.B9600
        os.write(ours, b"\n412.5 N\r\n")
        wait_until(lambda: sensor.poll(time.monotonic_ns()) == [412.5])
        os.close(ours), os.close(theirs)
        assert sensor.poll(time.monotonic_ns()) == [] and "unplugged" in sensor.why_silent()


def test_scpi_is_spoken_over_a_socket():
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        sensor = Sensor("torque", port, open_link(port, 0), SensorSettings("scpi"))
        with closing(sensor), server.accept()[0] as line:
            for now_ms, query, answer in ((1, b"*IDN?\n", b"A,B,0,1\n"), (99, b"READ?\n", b"4\n")):
                sensor.poll(now_ms * MS)
                assert line.recv(99) == query
                line.send(answer)
                wait_until(lambda at=now_ms: sensor.poll(at * MS) or (at == 1 and sensor.identity))
    assert sensor.value == 4.0
    with pytest.raises(DeviceError, match="tcp://HOST:PORT"):
        open_link("tcp://", 0)
