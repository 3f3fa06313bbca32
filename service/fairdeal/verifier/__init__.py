"""The verifier as people meet it: it takes what they really bring, and says in plain words what it found."""

from fairdeal.games.cards import read_face
from fairdeal.protocol.proof import read_proof

from .checks import Verdict
from .checks import verify as run_checks
from .evidence import read_player

__all__ = ["verify"]


def verify(proof: object, player: object = None) -> Verdict:
    """The verdict on a proof, held against the player's own evidence if there is any. Works offline.

    Each may be JSON text, its bytes, or what that parses to. A dishonest proof gives the verdict `failed`;
    what is no proof at all, or no evidence, raises Unreadable.
    """
    return run_checks(read_proof(proof), read_player(player), read_face)
