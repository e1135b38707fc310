"""Python runs this first in every process of the soak's command, since it is on PYTHONPATH."""

import os
import sys

OPEN_DEVICES = {
    "rig", "rig.loop.main", "drivers.safety.guardian", "rig.telemetry.sender", "rig.bridge.loop",
    "rig.scripting.wheel_loop", "tests.soak.real.pulling_script",
}  # fmt: skip

if OPEN_DEVICES & set(sys.orig_argv):
    try:
        from tests.soak.real.event_node import install

        install(os.environ["RIG_SOAK_DEVICES"])
    except BaseException as error:  # Python would carry on, and the drive would see real devices.
        print(f"The soak's devices could not be put in place: {error!r}", file=sys.stderr)
        os._exit(70)

if "rig.view.window" in sys.orig_argv:
    from tests.soak.real import bare_scenery

    bare_scenery.install()
