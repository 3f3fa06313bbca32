"""The statistical evidence that the shuffle is unbiased. Most of it needs the `stats` extra."""
