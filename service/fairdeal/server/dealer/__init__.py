"""Dealing: from a backend's request to signed, stored entries. The randomness is here."""
