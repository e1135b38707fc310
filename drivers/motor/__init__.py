"""A wheel's motor as the kernel offers it, and the lease that keeps its force alive."""
