"""Python runs this first in every process of the soak's drive, since it is on PYTHONPATH."""

import os
import sys

if {"rig", "rig.loop.main", "drivers.safety.guardian", "rig.telemetry.sender"} & set(sys.orig_argv):
    try:
        from tests.soak.event_node import install

        install(os.environ["RIG_SOAK_DEVICES"])
    except BaseException as error:  # Python would carry on, and the drive would see real devices.
        print(f"The soak's devices could not be put in place: {error!r}", file=sys.stderr)
        os._exit(70)
