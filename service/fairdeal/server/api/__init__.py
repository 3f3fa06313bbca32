"""The HTTP interface. Routes translate; they hold no rule and no query."""
