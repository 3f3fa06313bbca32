"""For those who check the record: queries, the report, and the check of the whole log."""
