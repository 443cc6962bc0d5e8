"""Say whether a statement is against common sense, explain why, and judge such explanations."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"
__all__ = [
    "App",
    "Candidate",
    "Choice",
    "Concept",
    "Explanation",
    "StudyReport",
    "System",
    "UserError",
    "__version__",
    "add_answers",
    "add_statements",
    "create_study",
    "export_study",
    "launch",
    "load",
    "plan_study",
    "read_report",
    "score",
]

# A checkout without symbolic links, as on Windows, has text files in place of the links to
# pipeline/, training/ and annotation/. Those folders are then found beside this one.
if Path(__file__).with_name("pipeline").is_file():
    __path__.append(str(Path(__file__).parent.parent))

_HOMES = {
    **dict.fromkeys(["Candidate", "Choice", "Concept", "Explanation"], "pipeline.results"),
    **dict.fromkeys(["StudyReport", "export_study", "plan_study", "read_report"], "api.reports"),
    **dict.fromkeys(["add_answers", "add_statements", "create_study"], "api.studies"),
    **dict.fromkeys(["System", "load"], "api.systems"),
    **dict.fromkeys(["App", "launch"], "web.server.notebook"),
    "UserError": "core.errors",
    "score": "api.scores",
}

if TYPE_CHECKING:
    from commonwhy.api.reports import StudyReport, export_study, plan_study, read_report
    from commonwhy.api.scores import score
    from commonwhy.api.studies import add_answers, add_statements, create_study
    from commonwhy.api.systems import System, load
    from commonwhy.core.errors import UserError
    from commonwhy.pipeline.results import Candidate, Choice, Concept, Explanation
    from commonwhy.web.server.notebook import App, launch
else:

    def __getattr__(name: str) -> Any:
        """Import on first use, so that `import commonwhy` is instant."""
        if name not in _HOMES:
            raise AttributeError(f"module 'commonwhy' has no attribute {name!r}")
        return getattr(import_module(f"commonwhy.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
