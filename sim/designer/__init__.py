"""Making a vehicle from a few choices, and holding it to a class's budget."""
