"""What all vehicles share: the rigid body, the ground, collisions and laps."""
