"""Runs one simulated part in a process that does nothing else, and prints its figures.

python -m tests.soak.simulated PART FOLDER WHEEL SECONDS SEED
"""

import importlib
import json
import sys
import time
from pathlib import Path

name, folder, model, seconds, seed = sys.argv[1:]
module = importlib.import_module(f"tests.soak.simulated.{name}")
kind = getattr(module, name.title().replace("_", ""))
part = kind(Path(folder), model, float(seconds), int(seed))
print(json.dumps(part.run() | {"cpu_s": time.process_time()}))
