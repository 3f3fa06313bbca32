"""The `fairdeal` command. A subcommand's module loads when it runs, so `verify` never loads the server."""

from importlib import import_module

import click

_MODULES = {
    "api-key": "keys",
    "audit": "audit",
    "deal": "deal",
    "hand": "cards",
    "init": "operate",
    "migrate": "operate",
    "recover": "operate",
    "rotate-key": "keys",
    "serve": "operate",
    "shuffle": "cards",
    "stats": "stats",
    "verifier": "verify",
    "verify": "verify",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f".{_MODULES[cmd_name]}", __name__)
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fairdeal")
def main() -> None:
    """Provably fair card dealing, with an audit log."""
