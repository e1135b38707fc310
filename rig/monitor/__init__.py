"""`rig monitor`: every raw axis and button, live."""
