"""The command's own process, which starts and watches the others."""
