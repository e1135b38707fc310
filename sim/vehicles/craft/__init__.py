"""What hover craft and pods share: a field that holds them off the road, and steering vanes."""
