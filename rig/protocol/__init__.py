"""What the processes of a drive say to each other, and the sockets that carry it."""
