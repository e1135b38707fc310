"""Other people's code in the loop. Each piece runs in a process apart from the gate's."""
