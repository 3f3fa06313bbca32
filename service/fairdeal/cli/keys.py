"""Commands for API keys and for the log's own keys."""

from typing import get_args

import click

from fairdeal import clock
from fairdeal.server.operations import api_keys, rotation
from fairdeal.server.operations.housekeeping import save_checkpoint
from fairdeal.server.storage import api_keys as stored
from fairdeal.server.storage.api_keys import Role

from .node import open_node


@click.group("api-key")
def api_key() -> None:
    """Create, list and revoke API keys."""


@api_key.command()
@click.option("--role", type=click.Choice(get_args(Role)), required=True)
@click.option("--account", required=True, help="Dealer keys of one account share its deals.")
def create(role: Role, account: str) -> None:
    """Print a new key. It is stored hashed, so it cannot be shown again."""
    with open_node() as node:
        click.echo(api_keys.create(node, account, role))


@api_key.command("list")
def list_keys() -> None:
    """List every key's id, role, state and account."""
    with open_node() as node:
        for row in node.database.read(stored.every):
            state = "active" if row.revoked is None else "revoked"
            click.echo(f"{row.id}  {row.role:7}  {state:7}  {clock.to_text(row.created)}  {row.account}")


@api_key.command()
@click.argument("key_id", metavar="ID")
def revoke(key_id: str) -> None:
    """Revoke the key with this ID; the whole key works too."""
    with open_node() as node:
        revoked = api_keys.revoke(node, key_id)
    click.echo(f"Revoked {revoked}. Every worker refuses it within {api_keys.TRUSTED_FOR} seconds.")


@click.command("rotate-key")
@click.option("--stage", is_flag=True, help="Only add the next key to the keys file, to copy to each node.")
def rotate_key(stage: bool) -> None:
    """Replace the signing key and the sealing key, while dealing goes on."""
    with open_node() as node:
        if stage:
            key = rotation.stage(node).signer(node.checked_head().origin).key
            click.echo(f"Next verifier key: {key.text}")
            click.echo(f"Give every node {node.keyring.path}, then run `fairdeal rotate-key`.")
        else:
            click.echo(f"New verifier key: {rotation.rotate(node)}")
            save_checkpoint(node)
