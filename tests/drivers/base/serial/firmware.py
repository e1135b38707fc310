"""Emulated firmware behind a real pseudo-terminal. It shares no code with the drivers."""

import contextlib
import os
import re
import select
import tty

from drivers.clock import VirtualClock
from drivers.device import Identity

TICK_NS = 2_083_333
_PATIENCE_S = 20


class Cable:
    """A pseudo-terminal hands bytes over in its own time, so each end can wait for the other."""

    def __init__(self):
        self.far_end, self.near_end = os.openpty()
        tty.setraw(self.near_end)
        os.set_blocking(self.far_end, False)
        self.node = os.ttyname(self.near_end)

    def identity(self, vendor_id=0, product_id=0):
        return Identity("emulated", vendor_id, product_id, "serial", node=self.node)

    def send(self, data):
        if data:
            assert os.write(self.far_end, data) == len(data)
            assert select.select([self.near_end], [], [], _PATIENCE_S)[0]

    def receive(self):
        # A read that finds nothing first waits for the kernel to pass on what is in flight.
        data = b""
        with contextlib.suppress(BlockingIOError):
            while True:
                data += os.read(self.far_end, 4096)
        return data

    def unplug(self):
        if self.far_end is not None:
            os.close(self.far_end)
            self.far_end = None

    def close(self):
        self.unplug()
        os.close(self.near_end)


class Firmware(VirtualClock):
    """Also the clock: the firmware runs whenever the host sleeps."""

    def __init__(self, cable, registers):
        super().__init__()
        self.cable = cable
        self.registers = registers
        self.heard = b""
        self.ignored = set()  # registers whose writes are acknowledged and dropped
        self.damage = lambda reply: reply
        self.bytes_per_step = 1000
        self.is_hung = False
        self._input = self._output = b""

    def sleep_until(self, deadline_ns):
        super().sleep_until(deadline_ns)
        if self.is_hung:
            return
        self._output += self.answer(self.cable.receive())
        self.cable.send(self._output[: self.bytes_per_step])
        self._output = self._output[self.bytes_per_step :]

    def answer(self, data):
        self.heard += data
        self._input += data
        return b"".join(map(self.damage, iter(self.answer_one, None)))

    def run(self, base, seconds):
        results = []
        for _ in range(round(seconds * 1e9 / TICK_NS)):
            results += base.poll(self.now_ns())
            self.sleep_until(self.now_ns() + TICK_NS)
        return results

    def store(self, register, value):
        if register not in self.ignored:
            self.registers[register] = value


class MozaFirmware(Firmware):
    usb_id = (0x346E, 0x0000)

    def __init__(self, cable):
        super().__init__(cable, {0x01: 540, 0x17: 540, 0x02: 800, 4: 3512, 5: 0x7E7E, 6: 4100})
        self.leds = []

    def answer_one(self):
        if len(self._input) < 2:
            return None
        assert self._input[0] == 0x7E
        byte = rb"(?:\x7e\x7e|[^\x7e])"
        match = re.match(rb"(?s)(..(%b{%d}))(%b)" % (byte, self._input[1] + 2, byte), self._input)
        if match is None:
            return None
        self._input = self._input[match.end() :]
        assert match[3][0] == (13 + sum(match[1])) % 256
        group, device, command, *value = match[2].replace(b"~~", b"~")
        if group == 0x3F:
            self.leds.append(value[1] | value[2] << 8)
            return b""
        assert device == 0x13
        if group == 0x29:
            self.store(command, value[0] << 8 | value[1])
        else:
            value = divmod(self.registers[command], 256)
        reply = b"~\x03" + bytes([group + 0x80, 0x31, command, *value]).replace(b"~", b"~~")
        return reply + bytes([(13 + sum(reply)) % 256]).replace(b"~", b"~~")


class OpenFFBoardFirmware(Firmware):
    usb_id = (0x1209, 0xFFB0)

    def __init__(self, cable):
        settings = {"axis.0.degrees": 1080, "axis.0.power": 8000, "main.0.estop": 0}
        super().__init__(cable, settings | {"sys.0.swver": "1.16.4"})

    def answer_one(self):
        command, ended, rest = self._input.partition(b";")
        if not ended:
            return None
        self._input = rest
        name, value = re.fullmatch(r"([\w.]+)(?:\?|=(\d+))", command.decode()).groups()
        if name not in self.registers:
            result = "NOT_FOUND"
        elif value is None:
            result = self.registers[name]
        else:
            self.store(name, int(value))
            result = "OK"
        return f"[{command.decode()}|{result}]\n".encode()
