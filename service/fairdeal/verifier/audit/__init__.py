"""Checking a whole log from its entries alone: an export, or what a database holds. It needs no server."""
