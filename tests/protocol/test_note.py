import pytest

from fairdeal.errors import Violation
from fairdeal.tlog.note import Checkpoint, open_note, sign_note
from fairdeal.tlog.signing import Signer, VerifierKey
from tests.support.vectors import outside

SIGNER = Signer("log.example", bytes(32))
ROOT = "A" * 43 + "="


def test_public_signed_note_vectors():
    vectors = outside("signed_note.json")
    case = vectors["sign"]
    signer = Signer(case["name"], bytes.fromhex(case["ed25519_seed_hex"]))
    assert signer.key.text == case["vkey"]
    assert sign_note(case["text"], signer) == case["note"]
    for text in vectors["bad_vkeys"]:
        with pytest.raises(Violation):
            VerifierKey.parse(text)
    for case in vectors["open"]:
        verified = []
        for key in map(VerifierKey.parse, case["vkeys"]):
            try:
                open_note(case["note"], key)
            except Violation:
                continue
            verified.append(key.name)
        assert (verified or None) == case["verified"], case["name"]


def test_a_checkpoint_may_have_extensions_and_cosigners():
    text = f"log.example\n7\n{ROOT}\nan extension\n"
    cosigned = sign_note(text, SIGNER) + sign_note(text, Signer("witness", b"w" * 32)).removeprefix(
        text + "\n"
    )
    assert Checkpoint.open(cosigned, SIGNER.key) == Checkpoint("log.example", 7, bytes(32))


@pytest.mark.parametrize(
    "text",
    [
        f"other.example\n7\n{ROOT}\n",
        f"log.example\n07\n{ROOT}\n",
        f"log.example\n٧\n{ROOT}\n",
        f"log.example\n{2**53}\n{ROOT}\n",
        "log.example\n7\nAAAA\n",
        f"log.example\n7\n{ROOT[:-2]}B=\n",
        f"log.example\n7\n{ROOT}\n\nafter a gap\n",
    ],
)
def test_a_signed_text_that_is_no_checkpoint_is_refused(text):
    with pytest.raises(Violation):
        Checkpoint.open(sign_note(text, SIGNER), SIGNER.key)


@pytest.mark.parametrize(
    "point",
    [
        "01" + "00" * 31,
        "00" * 32,
        "ec" + "ff" * 30 + "7f",
        "ee" + "ff" * 30 + "7f",
        "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05",
        "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac03fa",
    ],
)
def test_weak_points_are_refused_as_key_and_as_r(point):
    with pytest.raises(Violation, match="weak"):
        VerifierKey("log", bytes.fromhex(point)).check(b"", SIGNER.sign(b""))
    with pytest.raises(Violation, match="weak"):
        SIGNER.key.check(b"", bytes.fromhex(point) + bytes(32))
