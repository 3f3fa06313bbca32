"""Everything that only a server needs. Players and outside auditors import none of it."""
