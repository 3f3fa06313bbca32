"""All of the SQL, for SQLite and PostgreSQL alike."""
