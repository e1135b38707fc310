"""The world: cars on a track, with no clock and no device."""
