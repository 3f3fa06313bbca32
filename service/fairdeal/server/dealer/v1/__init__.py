"""Deals of protocol version 1, in which the backend draws, moves and shows the cards."""
