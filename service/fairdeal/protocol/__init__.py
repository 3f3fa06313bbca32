"""The fairdeal protocol, as docs/protocol.md gives it. It has no I/O, clock or randomness.

What both versions share is here. `v1` is a deal that a backend directs, and `v2` is a refereed game.
"""
