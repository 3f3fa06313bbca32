"""Verdicts as text: with suits, colour and wrapped lines on a terminal, and plain anywhere else."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from fairdeal.encoding import quoted
from fairdeal.games.cards import JOKERS, LONG_NAMES
from fairdeal.protocol.proof import Proof
from fairdeal.protocol.v1.entries import Commit, deck_size
from fairdeal.verifier.cautions import cautions, preset_of
from fairdeal.verifier.checks import Check, RoundReport, Verdict
from fairdeal.verifier.tally import Tally
from fairdeal.verifier.words import counted, runs, spans, visible

_SUITS = {"h": ("♥", "red3"), "d": ("♦", "red3"), "s": ("♠", "grey0"), "c": ("♣", "grey0")}
_MARKS = {"pass": ("✓", "green"), "fail": ("✗", "bold red"), "skipped": ("–", "dim")}
_COLOURS = {"verified": "green", "void": "yellow", "pending": "yellow", "failed": "red", "unreadable": "red"}
_MAX_WIDTH = 100
_MAX_LABEL = 24

# A label, and beside it a sentence or a list of cards. A plain string may be anyone's.
_Row = tuple[Text | str, Text | str | list[Text]]


class View:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._symbols = console.is_terminal and console.encoding.startswith("utf")

    def verdict(self, proof: Proof, verdict: Verdict) -> None:
        """The verdict comes last, where it stays on the screen."""
        commit = proof["receipts"][0]["entry"]
        if verdict["verdict"] == "failed" or commit["type"] != "commit":
            self._rows([("Deal", verdict["deal"])])
            self._section("Checks", map(self._check, verdict["checks"]))
            self._headline(*_failure(verdict))
            return
        self._rows(self._terms(proof, commit))
        self._section("Checks", map(self._check, verdict["checks"]))
        if len(verdict["rounds"]) > 1:
            self._section("Rounds", map(_round, verdict["rounds"]))
        piles = verdict["piles"].items()
        self._section("Cards", ((pile, self._faces(card["face"] for card in held)) for pile, held in piles))
        self._headline(*_finding(proof, commit, verdict))
        mark = Text("!", "bold yellow")
        self._section(
            "Worth knowing", ((mark, caution.text) for caution in cautions(verdict, commit["deck"]))
        )
        self._section("To be verified for you, it still needs", (("-", need) for need in verdict["missing"]))

    def outcome(self, source: str, outcome: str, detail: str) -> None:
        """One line for one of many proofs."""
        self._rows([(Text(f"{outcome:10}", _COLOURS[outcome]), f"{source}: {detail}")])

    def tally(self, tally: Tally, pinned: bool) -> None:
        if tally.outcomes.keys() != {"verified"}:
            self._console.print()
        counts = [Text(f"{tally.outcomes[o]:,} {o}", _COLOURS[o]) for o in _COLOURS if tally.outcomes[o]]
        total = counted(tally.outcomes.total(), "proof")
        self._rows([(Text(f"{total}:", "bold"), Text(", ").join(counts))], gap=1)
        self._section("Tables", _tables(tally))
        notes = [f"{counted(count, 'proof')} with {kind}." for kind, count in tally.cautions.most_common()]
        if tally.outcomes["verified"] and not tally.personal:
            notes.append("None is verified for you: without your evidence, a proof is only consistent.")
        if not pinned:
            notes.append("No key was pinned with --key, so anyone could have signed these.")
        self._section("Worth knowing", ((Text("!", "bold yellow"), note) for note in notes))
        self._section("Signed contradictions", ((self._mark("fail"), each) for each in tally.contradictions))

    def _terms(self, proof: Proof, commit: Commit) -> Iterable[_Row]:
        deck = commit["deck"]
        yield "Deal", f"{commit['deal']}, by {quoted(commit['by'])} at {commit['time']}"
        if commit["table"]:
            yield "Table", f"{quoted(commit['table'])}, deal number {commit['number']}"
        copies = f" x {deck['copies']}" if deck["copies"] > 1 else ""
        yield "Deck", f"{preset_of(deck) or 'no preset'}{copies}, {counted(deck_size(deck), 'card')}"
        if not preset_of(deck):
            yield "Faces", self._faces(deck["cards"])
        for key in dict.fromkeys(receipt["key"] for receipt in proof["receipts"]):
            yield "Signer", key

    def _check(self, check: Check) -> _Row:
        style = "dim" if check["result"] == "skipped" else ""
        label = Text.assemble(self._mark(check["result"]), " ", (check["name"], style))
        return label, Text(visible(check["detail"]), style)

    def _mark(self, result: str) -> Text:
        symbol, style = _MARKS[result]
        return Text(symbol if self._symbols else result[:4], style)

    def _faces(self, faces: Iterable[str | None]) -> list[Text]:
        return list(map(self._face, faces))

    def _face(self, face: str | None) -> Text:
        if face is None:
            return Text(" ?? ", "grey100 on blue") if self._symbols else Text("?")
        if face not in LONG_NAMES:
            return Text(face if face.isalnum() else quoted(face))
        if not self._symbols:
            return Text(face)
        if face in JOKERS:
            return Text(" Joker ", f"{'red3' if face == 'Xr' else 'grey0'} on grey100")
        symbol, colour = _SUITS[face[1]]
        return Text(f" {face[0].replace('T', '10')}{symbol} ", f"{colour} on grey100")

    def _headline(self, colour: str, title: str, *paragraphs: str) -> None:
        self._console.print()
        self._console.print(Text(f" {title} " if self._symbols else title, f"bold reverse {colour}"))
        self._rows([("", paragraph) for paragraph in paragraphs])

    def _section(self, title: str, rows: Iterable[_Row]) -> None:
        if listed := list(rows):
            self._console.print()
            self._console.print(Text(title, "bold"))
            self._rows(listed, indent=2, gap=2 if len(listed[0][0]) > 1 else 1)

    def _rows(self, rows: Iterable[_Row], indent: int = 0, gap: int = 2) -> None:
        cells = [(_safe(label), body) for label, body in rows]
        margin = indent + min(max(label.cell_len for label, _ in cells), _MAX_LABEL) + gap
        for label, body in cells:
            start = Text.assemble(" " * indent, label, " " * max(margin - indent - label.cell_len, gap))
            for line in self._lines(body if isinstance(body, list) else _safe(body), margin):
                self._console.print(start + line, soft_wrap=True)
                start = Text(" " * margin)

    def _lines(self, body: Text | list[Text], margin: int) -> Iterable[Text]:
        if not self._console.is_terminal:
            return [body if isinstance(body, Text) else Text(" ").join(body)]
        width = max(min(self._console.width, _MAX_WIDTH) - margin, 20)
        if isinstance(body, Text):
            return body.wrap(self._console, width)
        in_a_line = max(width // (max(card.cell_len for card in body) + 1), 1)
        return [Text(" ").join(body[at : at + in_a_line]) for at in range(0, len(body), in_a_line)]


def _safe(text: Text | str) -> Text:
    return Text(visible(text)) if isinstance(text, str) else text


def failing(verdict: Verdict) -> Check:
    return next(check for check in verdict["checks"] if check["result"] == "fail")


def _failure(verdict: Verdict) -> tuple[str, ...]:
    check = failing(verdict)
    cause = f"{check['detail'][0].upper()}{check['detail'][1:]}."
    if verdict["slip"]:
        advice = "This may be a slip, and not cheating. Until it is put right, the deal is not verified."
        return "yellow", "Failed: check what you entered", cause, advice
    if check["name"] == "key" or check["name"].startswith("my_"):
        advice = (
            "If what you entered is right, this is not the deal that you were given. "
            "Keep the proof and your evidence, and take them to the operator or its regulator."
        )
        return "red", "Failed: this proof does not match your evidence", cause, advice
    advice = (
        "Do not rely on this deal. If a fresh copy of the proof fails too, "
        "keep it, and take it to the operator or its regulator."
    )
    return "red", "Failed: this proof does not hold", cause, advice


def _finding(proof: Proof, commit: Commit, verdict: Verdict) -> tuple[str, ...]:
    last = proof["receipts"][-1]["entry"]
    so_far = "What was dealt matches your evidence." if verdict["personal"] else "Its record is consistent."
    if last["type"] == "void":
        why = "A proof cannot show why a deal was really called off, so be wary if it happens often."
        return (
            "yellow",
            "Void: this deal was called off",
            f"The reason given is {quoted(last['reason'])}. {so_far} {why}",
        )
    if verdict["verdict"] == "pending":
        wait = f"Get its proof again once it is over; it is due to end by {commit['expires']}."
        return "yellow", "Pending: this deal has not ended", f"It is only partly checked. {so_far} {wait}"
    if verdict["personal"]:
        meaning = (
            "The operator was locked in before you sent your seed, your seed went into the shuffle, "
            "and the cards that you saw are the cards that it gave."
        )
        return "green", "Verified for you", meaning
    meaning = (
        "The operator's record is verified: every step is signed, and the cards follow from the seeds. "
        "That alone does not show that it is the deal you played. "
        "Add your evidence with --key, --receipt, --seed and --saw, or with --player."
    )
    return "cyan", "Consistent, but not verified for you", meaning


def _round(report: RoundReport) -> _Row:
    facts = [f"pool of {report['pool']}", f"seats {', '.join(map(quoted, report['seats']))}"]
    if report["taken_back"]:
        facts.append(f"took back position {runs(report['taken_back'])}")
    if report["abandoned"]:
        facts.append("abandoned")
    return f"step {report['step']}", "; ".join(facts)


def _tables(tally: Tally) -> Iterable[_Row]:
    several_logs = len({table.origin for table in tally.tables}) > 1
    for table, numbers in sorted(tally.tables.items()):
        owner = quoted(table.account) + (f" at {quoted(table.origin)}" if several_logs else "")
        text = Text(f"account {owner}, numbers {spans([range(min(numbers), max(numbers) + 1)])}: ")
        gaps = tally.gaps(table)
        text.append(*((f"missing {spans(gaps)}", "bold yellow") if gaps else ("no gap", "green")))
        if repeats := tally.repeats(table):
            text.append(f"; more than one deal has number {runs(repeats)}", "bold red")
        yield table.name, text
