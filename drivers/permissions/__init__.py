"""What stands between a user and a device, and the udev rules that remove it."""
