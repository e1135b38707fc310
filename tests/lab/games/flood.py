"""A game that updates a force as fast as it can, then stops it and stays.

flood.py NODE SECONDS
"""

import itertools
import json
import sys
import time

from evdev import InputDevice, ecodes, ff


def main():
    device, effect = InputDevice(sys.argv[1]), ff.Effect(ecodes.FF_CONSTANT, -1, 0x4000)
    end_s, slowest_s = time.monotonic() + float(sys.argv[2]), 0.0
    for uploads in itertools.count(1):
        effect.u.ff_constant_effect.level, began_s = 14000 + uploads % 4000, time.monotonic()
        effect.id = device.upload_effect(effect)
        slowest_s = max(slowest_s, time.monotonic() - began_s)
        device.write(ecodes.EV_FF, effect.id, 1)
        if began_s > end_s:
            break
    device.write(ecodes.EV_FF, effect.id, 0)
    print(json.dumps({"uploads": uploads, "slowest_s": slowest_s}), flush=True)
    while True:  # Neither its silence nor its end may stand in for a stop that was lost.
        device.write(ecodes.EV_FF, ecodes.FF_GAIN, 0xFFFF)
        time.sleep(0.1)


if __name__ == "__main__":
    main()
