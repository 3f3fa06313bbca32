"""Searching and summing up the deals, for auditors and support staff."""
