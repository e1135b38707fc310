"""Profiles: what each raw axis and button of a rig means."""

import drivers  # noqa: F401  It finds the compiled modules of this package too.
