"""Measuring a wheel's mechanics through the gate, from its encoder alone."""
