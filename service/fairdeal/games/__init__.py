"""Playing cards and card games, with no knowledge of the protocol."""
