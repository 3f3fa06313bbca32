import re

from tests.web.visitor import Visitor

GAMES = ["Blackjack", "Baccarat", "Video poker", "Hi-lo"]


class Guest(Visitor):
    """Someone at the casino."""

    def wait(self):
        """Waits until there is something to press, and says whether that is a choice."""
        self.tab.wait_for_selector("#deal:enabled:visible, #choices button:enabled:visible")
        return self.tab.is_visible("#choices")

    def deal(self, game):
        self.tab.get_by_label(game, exact=True).check()
        self.press("Deal")
        return self.wait()

    def finish(self):
        """Takes the first choice each time, and returns the verdict's title."""
        while self.wait():
            self.tab.click("#choices button")
        return self.tab.inner_text("#finding h3")

    def play(self, game):
        self.deal(game)
        return self.finish()

    def have_the_house(self, cheat):
        self.tab.get_by_role("switch").check()
        self.tab.get_by_label(cheat).check()

    def choices(self):
        """The buttons' names, as a screen reader gives them."""
        return re.findall(r'button "(.*)"', self.tab.locator("#choices").aria_snapshot())

    def chips(self):
        return int(self.tab.inner_text("#chips").replace(",", ""))

    def history(self):
        with self.tab.expect_download() as saving:
            self.press("Download them all")
        return saving.value.path().read_bytes()
