import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from fairdeal.server.storage import tables


def test_the_migrations_make_the_tables_that_the_code_uses(site):
    with site.node() as node, node.database.snapshot() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_migrate_and_init_in_either_order_and_twice(bare_site):
    assert "is now at version" in bare_site.run("migrate").stdout
    assert "was already" in bare_site.run("migrate").stdout
    first, second = bare_site.run("init", origin="deal.example/log"), bare_site.run("init")
    assert [line.split()[0] for line in first.stdout.splitlines()[2:]] == ["dealer", "auditor", "admin"]
    assert "deal.example/log+" in first.stdout
    assert "fd_" not in second.stdout
    assert first.stdout.splitlines()[0].split()[-1] == second.stdout.split()[-1]


def test_only_their_owner_can_read_the_files(api):
    api.hand()
    folder = api.node.settings.data_dir
    assert folder.stat().st_mode & 0o777 == 0o700
    assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}


def test_commits_are_durable(site):
    if site.settings["database_url"]:
        name = site.settings["database_url"].rpartition("/")[2]
        site.sql(f"ALTER DATABASE {name} SET synchronous_commit = off")
        assert site.sql("SHOW synchronous_commit") == [("on",)]
    else:
        assert site.sql("PRAGMA synchronous") == [(2,)]
        assert site.sql("PRAGMA journal_mode") == [("wal",)]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"database_url": "mysql://user:hunter2@127.0.0.1/x"}, "FAIRDEAL_DATABASE_URL must be"),
        ({"database_url": "hunter2"}, "FAIRDEAL_DATABASE_URL must be"),
        ({"origin": "two words"}, "FAIRDEAL_ORIGIN: must be like"),
        ({"origin": "another.example"}, "this database's log is"),
        ({"public_rate": "fast"}, "FAIRDEAL_PUBLIC_RATE"),
    ],
)
def test_a_bad_setting_is_named(shared_api, setting, cause):
    result = shared_api.site.run("api-key", "list", **setting)
    assert (result.exit_code, cause in result.stderr, "hunter2" in result.stderr) == (1, True, False)
