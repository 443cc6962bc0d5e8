"""Every page, declared once. Its route, its link in the header and the gate's rules follow."""

from dataclasses import dataclass

from commonwhy.annotation.access.credentials import Role

RESEARCHER: tuple[Role, ...] = ("researcher",)
VISITORS: tuple[Role, ...] = ("researcher", "guest")


@dataclass(frozen=True)
class Page:
    path: str  # One part, such as "/validate". The root is "".
    title: str
    # The file in this folder whose `lay_out(site, blocks)` draws the page.
    module: str
    roles: tuple[Role, ...]
    uploads: bool = False
    needs_models: bool = False
    blind: bool = False  # People judge on it, so its header names no system.

    @property
    def to_root(self) -> str:
        """Links are relative, so that the app can be under any prefix."""
        return "../" if self.path else "./"


def first_part(path: str) -> str:
    return "/" + path.removeprefix("/").partition("/")[0]


# In the header's order.
PAGES = (
    Page("", "Explain", "explain", VISITORS, needs_models=True),
    Page("/validate", "Validate", "validate", VISITORS, needs_models=True),
    Page("/compare", "Compare", "compare", VISITORS, needs_models=True),
    Page("/batch", "Batch", "batch", RESEARCHER, uploads=True, needs_models=True),
    Page("/studies", "Studies", "studies", RESEARCHER, uploads=True),
    Page("/evaluate", "Human evaluation", "evaluate", RESEARCHER, blind=True),
    Page("/results", "Results", "results", RESEARCHER),
    Page("/benchmarks", "Benchmarks", "benchmarks", VISITORS),
)
