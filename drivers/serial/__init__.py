"""Serial ports: the settings of wheel bases, and home-made pedals."""
