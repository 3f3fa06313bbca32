"""A small casino with play chips. `make demo` serves it."""
