"""The firmware of home-made pedals, and the profile that names them."""

import zlib

from tests.soak.script import corrupt

USB_ID = "fffe:0001"  # in no table
FULL = 1000
# Only multiples are ever sent, so any other reading in the log came from a damaged line.
STEP = 7
FIELDS = {"throttle": ("T", 2), "brake": ("B", 5), "handbrake": ("H", 7)}


def profile(pedals):
    text = f'[devices.board]\nusb_id = "{USB_ID}"\ntransport = "serial"\n'
    for name in pedals:
        text += f'[axes.{name}]\ndevice = "board"\ncode = {FIELDS[name][1]}\n'
        text += f"released = 0\npressed = {FULL}\ndeadzone_released = 0.03\n"
    return text


class Board:
    def __init__(self, dice, pedals):
        self.travel = dict.fromkeys(pedals, 0.0)
        self.spoil_every = 0
        self.lines = self.spoilt = 0
        self._dice = dice

    def line(self):
        self.lines += 1
        fields = (
            f"{FIELDS[name][0]}={STEP * (int(travel * 139) + self.lines % 3)}/{FULL}"
            for name, travel in self.travel.items()
        )
        text = f"RIG1 {' '.join(fields)}".encode()
        line = b"%b*%08X\r\n" % (text, zlib.crc32(text))
        if self.spoil_every and self.lines % self.spoil_every == 0:
            self.spoilt += 1
            return corrupt(line[:-2], self._dice) + b"\r\n"
        return line
