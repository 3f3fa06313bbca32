"""A receipt is a signed entry: Ed25519 over "fairdeal/v1/receipt\\n" ‖ the entry's bytes.

No checkpoint starts that way and goes on with `{`, so one key can safely sign both.
"""

from typing_extensions import TypedDict

from fairdeal.encoding import canonical
from fairdeal.tlog.signing import Signer, VerifierKey

from .shapes import Signature, exact
from .v1.entries import Entry

_DOMAIN = b"fairdeal/v1/receipt\n"


@exact
class Receipt(TypedDict):
    entry: Entry
    key: str
    signature: Signature


def sign_entry(body: bytes, signer: Signer) -> bytes:
    return signer.sign(_DOMAIN + body)


def check_entry(body: bytes, signature: bytes, key: VerifierKey) -> None:
    key.check(_DOMAIN + body, signature)


def check_receipt(receipt: Receipt) -> None:
    key = VerifierKey.parse(receipt["key"])
    check_entry(canonical(receipt["entry"]), bytes.fromhex(receipt["signature"]), key)
