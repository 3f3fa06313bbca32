"""The fairdeal protocol, version 1, as docs/protocol.md gives it. No I/O, clock or randomness."""
