"""Measuring instruments beside a wheel under test: torque, temperature and force."""
