"""A folder for each kind of vehicle, and what every kind must provide."""
