"""Drive, calibrate, test and log a force-feedback wheel rig."""
