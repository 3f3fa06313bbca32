"""The operator's side of an audit: checking the database, and publishing or exporting the log."""
