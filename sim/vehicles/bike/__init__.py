"""A motorcycle: a leaning frame, a steered fork, two tyres, a chain and a rider."""
