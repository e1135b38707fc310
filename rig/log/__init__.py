"""Writing and reading logs."""
