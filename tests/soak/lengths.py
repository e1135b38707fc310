"""How the 24 simulated hours and the 20 real minutes are shared out among the parts."""

import os

from tests.sweeps import ACCEPTANCE

# At 0, each part sees each of its faults once.
SCALE = float(os.environ.get("RIG_SOAK_SCALE", "1" if ACCEPTANCE else "0"))
# Each run's emulated wheel and its hours. Every run has a seed and a process of its own.
SIMULATED_RUNS = {
    "drive": [("direct", 1.5), ("belt", 2)],
    "bridge": [("direct", 2), ("belt", 3)],
    "wheel_script": [("direct", 3.5), ("belt", 5), ("belt", 5)],
    "split_screen": [("direct", 1)],
    "server": [("direct", 0.5), ("belt", 0.5)],
}
REAL_MINUTES = {"drive": 8, "bridge": 2.5, "wheel_script": 2.5, "split_screen": 3, "server": 4}
