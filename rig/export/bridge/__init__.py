"""The page of a bridge's log: clipping, update rates, effects and delays."""
