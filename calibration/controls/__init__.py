"""From a device's raw events to a driver's steering, pedals, gears and buttons."""
