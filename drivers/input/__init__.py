"""Axes and buttons, over evdev, raw HID or a serial port."""
