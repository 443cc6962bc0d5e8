"""What one browser last asked for on Explain."""

from dataclasses import dataclass, field, replace

from commonwhy.web.explaining.way import Way
from commonwhy.web.waiting import Asks


@dataclass
class Ask:
    statement: str
    anyway: bool = False
    # The concepts as edited, which take the place of predicted ones.
    edited: str | None = None
    # Whether the verdict on the page is this statement's, and can stay.
    keeps_the_verdict: bool = False
    by_researcher: bool = False  # Only they are offered to judge the answer.
    # Its answer, once that is whole, and the row of it that the visitor then chose.
    way: Way | None = None
    row: int | None = None


@dataclass
class Visit:
    latest: Ask | None = None
    # A link that waits for a click, so that the click gets the link's concepts.
    linked: Ask | None = None
    asks: Asks = field(default_factory=Asks)

    def ask(self, text: str | None, anyway: bool = False, edited: str | None = None) -> int:
        """Every ask is about the text in the box, so that no result stands beside another's."""
        statement = (text or "").strip()
        if self.linked and self.linked.statement == statement:
            self.latest = self.linked
        else:
            self.latest = Ask(statement, anyway, edited, edited is not None and self.is_about(text))
        self.linked = None
        return self.asks.add()

    def ask_again(self, text: str | None) -> int:
        """After a change of the settings."""
        if not (self.latest or (text or "").strip()):
            return self.asks.count
        return self.ask(
            text, anyway=self.is_about(text) and bool(self.latest and self.latest.anyway)
        )

    def choose(self, text: str | None, row: int) -> int:
        if self.latest and self.latest.way and row in range(len(self.latest.way.rows)):
            self.latest = replace(self.latest, row=row)
            return self.asks.add()
        # A restart has lost the answer that the page still shows.
        return self.ask_again(text)

    def is_about(self, text: str | None) -> bool:
        return self.latest is not None and self.latest.statement == (text or "").strip()
