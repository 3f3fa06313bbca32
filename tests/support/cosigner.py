"""A witness that cosigns whatever it is given."""

from fairdeal.encoding import to_base64
from fairdeal.tlog.signing import Signer, key_id

SECONDS = 1_769_851_860  # 2026-01-31T09:31:00Z


class Cosigner:
    def __init__(self, name):
        self.name = name
        self._signer = Signer(f"{name}.example", name.encode().ljust(32))
        typed_key = b"\x04" + self._signer.key.public
        self._id = key_id(self._signer.key.name, typed_key)
        self.key = f"{self._signer.key.name}+{self._id.hex()}+{to_base64(typed_key)}"
        self.policy_line = f"witness {name} {self.key}\n"

    def line(self, note, seconds=SECONDS):
        text = note.rpartition("\n\n")[0]
        signature = self._signer.sign(f"cosignature/v1\ntime {seconds}\n{text}\n".encode())
        return f"— {self._signer.key.name} {to_base64(self._id + seconds.to_bytes(8) + signature)}\n"


ANN, BOB, CAT = map(Cosigner, ["ann", "bob", "cat"])


def two_of_three(*log_keys):
    logs = "".join(f"log {key}\n" for key in log_keys)
    witnesses = ANN.policy_line + BOB.policy_line + CAT.policy_line
    return f"{logs}{witnesses}group most 2 ann bob cat\nquorum most\n"


def cosigned(note, *cosigners):
    return note + "".join(cosigner.line(note) for cosigner in cosigners)
