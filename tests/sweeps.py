"""How much of a sweep to run: all of it under `make acceptance`, one seed otherwise."""

import os

import pytest

ACCEPTANCE = bool(os.environ.get("RIG_ACCEPTANCE"))
thorough = pytest.mark.skipif(not ACCEPTANCE, reason="slow: `make acceptance` runs it")


def seeds(full_count):
    return range(full_count if ACCEPTANCE else 1)
