"""What is in the world besides its vehicles: a ball, items, weapons, hazards and traffic."""
