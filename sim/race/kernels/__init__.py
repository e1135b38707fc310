"""The compiled part of a race. It keeps the solver's rules for determinism."""
