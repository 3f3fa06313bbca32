"""The Python and JavaScript verifiers were written apart, and must give one verdict on anything."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.verifier import generate
from tests.verifier.both import CHECKS, cause, differences, in_javascript, in_python, outcome


@pytest.mark.parametrize(
    "numbers", [range(300), pytest.param(range(2000), marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_both_verifiers_agree_on_generated_and_mutated_proofs(numbers):
    cases = [generate.case(random.Random(number)) for number in numbers]
    with ThreadPoolExecutor(1) as beside:
        javascript = beside.submit(in_javascript, cases)
        python = [in_python(*case) for case in cases]

    disagreements = [
        (number, cause(ours), cause(theirs), differences(ours, theirs))
        for number, ours, theirs in zip(numbers, python, javascript.result(), strict=True)
        if differences(ours, theirs)
    ]
    assert disagreements == []

    # Agreement means little unless the cases reach every outcome.
    reached = Counter(map(outcome, python)) + Counter("personal" for v in python if v.get("personal"))
    expected = [*CHECKS, "verified", "void", "pending", "unreadable", "personal"]
    assert [name for name in expected if reached[name] < len(numbers) / 400] == [], reached
