"""A hover craft: one engine, air brakes, and a field that holds it to steep banking."""
