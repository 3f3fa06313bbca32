"""A small casino with play chips. `make demo` serves it, and README.md is its map."""
