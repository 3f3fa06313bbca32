"""What an operator does to a log, as opposed to what a backend does to a deal."""
