"""A transparency log by RFC 6962 and C2SP: trees, tiles, keys and notes. It knows nothing of cards."""
