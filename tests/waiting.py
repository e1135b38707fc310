"""Waiting for another process, patiently enough for a busy machine."""

import time


def wait_until(probe, timeout_s=60.0):
    """Return the probe's first true result."""
    deadline = time.monotonic() + timeout_s
    while not (result := probe()):
        assert time.monotonic() < deadline, f"still waiting after {timeout_s} s"
        time.sleep(0.005)
    return result
