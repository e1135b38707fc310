"""What a driver that is not a person knows and decides, whatever it drives."""
