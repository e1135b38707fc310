"""What several kinds of vehicle are built from."""
