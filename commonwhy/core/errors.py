"""Errors whose message is written for the user."""

from collections.abc import Iterable


class UserError(Exception):
    """Something that the user can put right. Shown as one line, with no traceback."""


class BadTextError(UserError):
    """One text is at fault, so the others of its batch can go on."""


class NoReplyError(BadTextError):
    """A chat model's reply to one statement was filtered, refused, empty or cut off too soon."""


class ModelUnavailableError(UserError):
    """A model could not be downloaded, converted or loaded."""


class NotFiniteError(ModelUnavailableError):
    """A model's output has an infinity or a NaN."""


class DownloadError(ModelUnavailableError):
    def __init__(self, message: str, model: str = "") -> None:
        super().__init__(message)
        self.model = model


def name_some(names: Iterable[object], most: int = 8) -> str:
    """List the first few names for a message, and count the rest."""
    quoted = [repr(str(name)) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def name_by_cause(failures: Iterable[tuple[str, str]], most: int = 5) -> str:
    """Given names with what went wrong, say each of the first few causes once, with its names."""
    named: dict[str, dict[str, None]] = {}
    for name, cause in failures:
        named.setdefault(cause.rstrip("."), {})[name] = None
    told = [f"For {name_some(names)}: {cause}." for cause, names in named.items()]
    return " ".join(told[:most]) + (" There were other causes too." if len(told) > most else "")


def first_line(error: BaseException) -> str:
    """The gist of a library's error, for use inside a one-line message."""
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(".") if lines else type(error).__name__
