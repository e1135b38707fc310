"""Reading and checking text files. It imports nothing else of ours."""
