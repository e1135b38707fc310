"""A game on SDL2: prints what SDL makes of each joystick, then holds a force on the first.

sdl_client.py LEVEL     -32767 to 32767, along SDL's +x
"""

import ctypes
import json
import sys
import time
from ctypes import c_int16, c_int32, c_uint8, c_uint16, c_uint32, c_void_p

INIT_JOYSTICK, INIT_HAPTIC = 0x200, 0x1000
TYPE_WHEEL, HAPTIC_CONSTANT, CARTESIAN, INFINITY = 2, 1, 1, 0xFFFFFFFF


class Direction(ctypes.Structure):
    _fields_ = [("type", c_uint8), ("dir", c_int32 * 3)]


class Constant(ctypes.Structure):
    _fields_ = [
        ("type", c_uint16),
        ("direction", Direction),
        ("length", c_uint32),
        ("delay_button_interval", c_uint16 * 3),
        ("level", c_int16),
        ("rest_of_the_union", c_uint8 * 64),
    ]


def main():
    sdl = ctypes.CDLL("libSDL2-2.0.so.0")
    sdl.SDL_GetError.restype = sdl.SDL_JoystickNameForIndex.restype = ctypes.c_char_p
    sdl.SDL_JoystickOpen.restype = sdl.SDL_HapticOpenFromJoystick.restype = c_void_p
    sdl.SDL_SetHint(b"SDL_NO_SIGNAL_HANDLERS", b"1")
    assert sdl.SDL_Init(INIT_JOYSTICK | INIT_HAPTIC) == 0, sdl.SDL_GetError()
    joystick = c_void_p(sdl.SDL_JoystickOpen(0))
    haptic = c_void_p(sdl.SDL_HapticOpenFromJoystick(joystick))
    assert haptic, sdl.SDL_GetError()
    seen = {
        "joysticks": [
            sdl.SDL_JoystickNameForIndex(n).decode() for n in range(sdl.SDL_NumJoysticks())
        ],
        "haptics": sdl.SDL_NumHaptics(),
        "is_wheel": sdl.SDL_JoystickGetType(joystick) == TYPE_WHEEL,
        "axes": sdl.SDL_JoystickNumAxes(joystick),
        "buttons": sdl.SDL_JoystickNumButtons(joystick),
    }
    print(json.dumps(seen), flush=True)
    effect = Constant(HAPTIC_CONSTANT, Direction(CARTESIAN, (1, 0, 0)), INFINITY)
    number = sdl.SDL_HapticNewEffect(haptic, ctypes.byref(effect))
    assert sdl.SDL_HapticRunEffect(haptic, number, 1) == 0, sdl.SDL_GetError()
    effect.level = int(sys.argv[1])
    while sdl.SDL_HapticUpdateEffect(haptic, number, ctypes.byref(effect)) == 0:
        time.sleep(0.1)


if __name__ == "__main__":
    main()
