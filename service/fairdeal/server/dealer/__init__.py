"""Dealing: from a backend's request to signed, stored entries. Start at dealer.py.

The server seeds are made here, and nowhere else.
"""
