"""Run by `fairdeal migrate`, inside the transaction that it opens and locks."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
