"""The wheel test bench: checks that see only the encoder, judged against a plan."""
