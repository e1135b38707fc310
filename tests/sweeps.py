"""How much of a sweep to run: all of it under `make acceptance`, one seed otherwise."""

import os

ACCEPTANCE = bool(os.environ.get("RIG_ACCEPTANCE"))


def seeds(full_count):
    return range(full_count if ACCEPTANCE else 1)
