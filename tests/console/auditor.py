from urllib.parse import urlencode

from tests.web.visitor import Visitor

_SETTLED = """async () => {
  const deadline = Date.now() + 20000;
  do await new Promise((resume) => setTimeout(resume, 2));
  while (document.querySelector("[aria-busy]") && Date.now() < deadline);
  return document.querySelector("main").innerText;
}"""


class Auditor(Visitor):
    """Someone at the console. On leaving, no request has gone elsewhere, or held a key in its URL."""

    def __init__(self, tab, server):
        super().__init__(tab)
        self.server = server

    def __enter__(self):
        super().__enter__()
        if not self.tab.url.startswith(f"{self.server.url}/audit"):
            self.tab.goto(f"{self.server.url}/audit")
        if self.tab.is_hidden("nav"):
            self.sign_in(self.server.site.keys["auditor"])
        return self

    def __exit__(self, *_):
        super().__exit__()
        for url in [*self.requests, self.tab.url]:
            assert url.removeprefix("blob:").startswith(f"{self.server.url}/")
            assert not any(key in url for key in self.server.site.keys.values())

    def text(self):
        """All that the page says, once it has loaded."""
        return self.tab.evaluate(_SETTLED)

    def sign_in(self, key):
        return self.submit({"Auditor key": key})

    def open(self, page, **query):
        self.tab.evaluate(
            """(address) => new Promise((done) => {
              history.replaceState(null, "", "#elsewhere");
              addEventListener("hashchange", () => done(), { once: true });
              location.hash = address;
            })""",
            f"{page}?{urlencode(query)}",
        )
        return self.text()

    def submit(self, fields):
        """Types into fields, by label, and presses Enter in the last."""
        self.tab.eval_on_selector_all("form details", "(all) => all.forEach((one) => (one.open = true))")
        for label, text in fields.items():
            self.tab.get_by_role("textbox", name=label, exact=True).fill(text)
        self.tab.keyboard.press("Enter")
        return self.text()

    def press(self, role, name):
        self.tab.get_by_role(role, name=name, exact=True).first.press("Enter")
        return self.text()

    def download(self, button):
        with self.tab.expect_download() as started:
            self.press("button", button)
        return started.value.path().read_bytes()

    def each(self, selector, attribute="textContent"):
        return self.tab.eval_on_selector_all(selector, f"(all) => all.map((one) => one.{attribute})")

    def deals(self):
        return self.each("tbody a code", "title")
