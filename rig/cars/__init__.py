"""The work behind `rig car`: describing, tuning and testing cars."""
