"""What card games add to the protocol: decks, plans, the names of cards, and the hand limit."""
