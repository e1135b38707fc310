"""What is plugged in, and what the tables say of it."""
