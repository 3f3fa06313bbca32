"""Deals of protocol version 2, in which a referee turns the cards up as the players decide."""
