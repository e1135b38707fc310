"""The gate that all torque passes, and the guardian that ends it if the gate's process cannot."""
