import json

from tests.support.vectors import VECTORS, ours

CONSISTENT = "Consistent, but not verified for you"
PERSONAL = "Verified for you"
SLIP = "Not verified: check what you entered"
UNREADABLE = "That could not be read"

CASES = {case["proof"].removeprefix("proofs/").removesuffix(".json"): case for case in ours("proofs.json")}

_HEADLINE = """async () => {
  const deadline = Date.now() + 20000;
  while (Date.now() < deadline) {
    const headline = document.querySelector("#outcome h2")?.textContent.trim();
    if (headline && headline !== "Checking…") return headline;
    await new Promise((resume) => setTimeout(resume, 2));
  }
}"""
_DROP = f"""(texts) => {{
  const dataTransfer = new DataTransfer();
  for (const text of texts) dataTransfer.items.add(new File([text], "dropped.json"));
  document.body.dispatchEvent(new DragEvent("drop", {{ dataTransfer, bubbles: true }}));
  return ({_HEADLINE})();
}}"""
_PASTE = f"""(text) => {{
  const clipboardData = new DataTransfer();
  clipboardData.setData("text", text);
  document.body.dispatchEvent(new ClipboardEvent("paste", {{ clipboardData, bubbles: true }}));
  return ({_HEADLINE})();
}}"""


def proof_of(name):
    return (VECTORS / CASES[name]["proof"]).read_bytes()


class Visitor:
    """Someone at the page. On leaving, no script has thrown and the policy has blocked nothing."""

    def __init__(self, tab):
        self.tab = tab
        self.faults = []
        self.requests = []
        self._listeners = {
            "pageerror": lambda error: self.faults.append(error),
            "console": lambda line: line.text.startswith("Failed to load") or self.faults.append(line.text),
            "request": lambda request: self.requests.append(request.url),
        }

    def __enter__(self):
        for event, listener in self._listeners.items():
            self.tab.on(event, listener)
        return self

    def __exit__(self, *_):
        for event, listener in self._listeners.items():
            self.tab.remove_listener(event, listener)
        self.tab.unroute_all()
        assert not self.faults, self.faults

    def choose(self, *documents):
        """Picks files, each given as bytes or as a JSON value, and returns the headline."""
        contents = [each if isinstance(each, bytes) else json.dumps(each).encode() for each in documents]
        files = [
            {"name": f"file-{index}.json", "mimeType": "application/json", "buffer": content}
            for index, content in enumerate(contents)
        ]
        self.tab.set_input_files("#proof-file", files)
        return self.headline()

    def enter(self, fields):
        """Types into the evidence form, by label, and returns the headline."""
        for label, text in fields.items():
            self.tab.get_by_label(label, exact=True).fill(text)
        self.tab.get_by_role("button", name="Check again").press("Enter")
        return self.headline()

    def drop(self, *texts):
        return self.tab.evaluate(_DROP, list(texts))

    def paste(self, text):
        return self.tab.evaluate(_PASTE, text)

    def headline(self):
        return self.tab.evaluate(_HEADLINE)

    def outcome(self):
        return self.tab.inner_text("#outcome")

    def cards(self, within="#table"):
        return self.tab.eval_on_selector_all(
            f"{within} .card", "(cards) => cards.map((card) => card.ariaLabel)"
        )
