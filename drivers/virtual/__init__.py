"""The wheel that games see: a uinput device, and the force effects that they play on it."""
