"""Times, standings and tables as text, for the terminal and the window alike."""
