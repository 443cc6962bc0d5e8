"""A user's own Python function: where it is, what identifies it, and how its failures read.

Only a system file and `commonwhy.load` make one, so only whoever starts the program names code.
"""

import hashlib
import inspect
import re
import secrets
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Self

from commonwhy.core.errors import ModelUnavailableError, UserError
from commonwhy.core.text import cut, on_one_line
from commonwhy.pipeline.live_code import bound_to, require_as_imported

Function = Callable[..., object]

UNKNOWN = "unknown"
_NAMED = re.compile(r"(?P<file>.+\.py):(?P<name>[\w.]+)")
_MOST_BYTES = 10_000_000
_LONGEST_CAUSE = 300
# An error's words reach visitors and exports, and where files lie on this machine must not.
_FOLDERS_OF_A_PATH = re.compile(r"""(?<![\w/\\])(?:[A-Za-z]:|~)?(?:[/\\]+[^/\\'"]+)+[/\\]+""")
# Those of the users' files that have run.
_own_folders: set[Path] = set()


@dataclass(frozen=True)
class UserFunction:
    """Its `repr` tells its saved work from that of any other code."""

    name: str
    path: Path | None  # None for one that was typed into a notebook.
    sha256: str  # Of its file, or else of its own text, and of the values bound to it.
    # Of a file: the bytes that were hashed, so that it is these that run.
    source: bytes = field(default=b"", repr=False)
    # Of a function that was handed over. It may depend on anything in the caller's memory, so it
    # has a random token, and shares saved work with no other.
    given: Function | None = field(default=None, repr=False)
    token: str = ""

    @classmethod
    def named(cls, text: str, beside: Path) -> Self | None:
        """None unless the text is FILE.py:FUNCTION. The file is read, and not yet run."""
        if not (found := _NAMED.fullmatch(text.strip())):
            return None
        path = (beside / Path(found["file"]).expanduser()).resolve()
        if not path.is_file():
            raise UserError(f"There is no file {path}, for the function {found['name']}.")
        if path.stat().st_size > _MOST_BYTES:
            raise UserError(f"{path.name} is over {_MOST_BYTES // 10**6} MB, the limit for code.")
        source = path.read_bytes()
        return cls(found["name"], path, _sha256(source), source)

    @classmethod
    def of(cls, given: Function) -> Self:
        written = _as_written(given)
        name, path, source = written.__name__.strip("<>"), None, b""
        # A built-in has no source, and neither has what was typed at Python's prompt.
        with suppress(TypeError, OSError):
            if (file := Path(inspect.getfile(written))).is_file():
                path, source = file, file.read_bytes()
            else:
                source = inspect.getsource(written).encode()
        if path:
            require_as_imported(written, path, source)
        token, bound = secrets.token_hex(8), bound_to(given, (id(given),))
        # Code that can't be read is known to be the same only as long as it is this very load.
        sha256 = _sha256(source + bound.encode()) if source else f"{UNKNOWN} ({token})"
        return cls(name, path, sha256, given=given, token=token)

    @property
    def label(self) -> str:
        return f"{self.path.name}:{self.name}" if self.path else self.name

    def require_unedited(self) -> None:
        """Whoever edits a file expects the new code to run, which takes a new start."""
        if self.given is not None or not (self.path and self.path.is_file()):
            return
        if self.path.read_bytes() != self.source:
            raise UserError(
                f"{self.path.name} was edited after it was read. Restart commonwhy, or load the "
                "system again."
            )

    def run_file(self) -> ModuleType:
        assert self.path
        module = ModuleType(f"{self.path.stem}_{self.sha256[:12]}")
        module.__file__ = str(self.path)
        # Dataclasses and pickle look a module up by its name.
        sys.modules[module.__name__] = module
        # Last, so that it can import the files beside it, and none of them shadows a library.
        if str(self.path.parent) not in sys.path:
            sys.path.append(str(self.path.parent))
        try:
            exec(compile(self.source, self.path, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            raise ModelUnavailableError(f"Running {self.path.name} {self.raised(error)}") from error
        _require_its_own_neighbours(self.path)
        return module

    def find_in(self, module: ModuleType) -> Function:
        with suppress(AttributeError):
            found: object = attrgetter(self.name)(module)
            if callable(found):
                return found
        raise ModelUnavailableError(f"There is no function {self.label}.")

    def raised(self, error: BaseException) -> str:
        """Such as "raised KeyError on line 3: 'milk'." The line is the last in the user's file."""
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if Path(frame.filename) == self.path]
        place = f" on line {lines[-1]}" if lines else ""
        cause = cut(_FOLDERS_OF_A_PATH.sub("", on_one_line(str(error))), _LONGEST_CAUSE).rstrip(".")
        return f"raised {type(error).__name__}{place}{': ' * bool(cause)}{cause}."


def _require_its_own_neighbours(path: Path) -> None:
    """Python has one module of a name, so a second system would silently run the first's."""
    _own_folders.add(path.parent)
    for neighbour in path.parent.glob("*.py"):
        imported = getattr(sys.modules.get(neighbour.stem), "__file__", None)
        if imported and Path(imported).parent in _own_folders - {path.parent}:
            raise ModelUnavailableError(
                f"{path.name} lies beside a {neighbour.name}, but another system has imported "
                "one of that name from its own folder. Rename one of the two."
            )


def _as_written(given: Function) -> Function:
    """The function or class whose text a person wrote."""
    if isinstance(given, partial):
        return _as_written(given.func)
    given = inspect.unwrap(given)
    return given if hasattr(given, "__name__") else type(given)


def _sha256(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()
