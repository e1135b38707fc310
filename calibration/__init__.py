"""Profiles: what each raw axis and button of a rig means."""
