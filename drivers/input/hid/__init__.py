"""Raw HID: input decoded from report descriptors, and settings. Never force."""
