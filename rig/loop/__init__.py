"""The real-time loop and the processes around it."""
