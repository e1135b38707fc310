"""`rig bridge`: the calibrated, guarded rig as one virtual wheel, for other games."""
