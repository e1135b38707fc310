"""The one way to open a rig, for a drive, a calibration and a cert run."""
