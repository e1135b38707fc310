"""Live telemetry for dashes, shakers and motion platforms."""
