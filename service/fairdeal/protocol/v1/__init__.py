"""Protocol version 1: a deal in which the backend draws, moves and shows the cards."""
