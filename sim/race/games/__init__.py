"""The games that modes play with the world's objects: one file each, with its AI."""
