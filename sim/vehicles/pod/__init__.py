"""A pod racer: two engines that overheat on boost, and rails that draw it to the middle."""
