"""What a file's hash can't say of a function in memory: its bound values, and if it is stale."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from functools import partial
from importlib.machinery import SourceFileLoader
from numbers import Number
from pathlib import Path
from types import CodeType, FunctionType, MethodType

from commonwhy.core.errors import UserError


def bound_to(given: object, within: tuple[int, ...]) -> str:
    """What tells two functions of one text apart. It is empty for an ordinary function."""
    values: list[object] = []
    if isinstance(given, partial):
        values = [given.func, given.args, given.keywords]
    elif inspect.ismethod(given):
        values = [given.__func__, given.__self__, getattr(given.__self__, "__dict__", None)]
    elif not inspect.isfunction(given):
        values = [] if hasattr(given, "__name__") else [getattr(given, "__dict__", None)]
    elif "<" in (code := given.__code__).co_qualname:
        # Only their places tell the lambdas of one file apart.
        line = Path(code.co_filename).is_file() and code.co_firstlineno
        values = [code.co_qualname, line, given.__defaults__, given.__kwdefaults__]
        for cell in given.__closure__ or ():
            with suppress(ValueError):  # It is not filled yet.
                values.append(cell.cell_contents)
    return _described(values, within) if values else ""


def _described(value: object, within: tuple[int, ...]) -> str:
    """The same in every process. An object such as a model counts only by its class."""
    if isinstance(value, str | bytes | Number | Path | Enum | None):
        return repr(value)
    if id(value) in within:
        return "..."
    within += (id(value),)
    if isinstance(value, dict | list | tuple | set | frozenset):
        entries = list(value.items() if isinstance(value, dict) else value)
        parts = [_described(entry, within) for entry in entries]
        return f"[{','.join(parts if isinstance(value, list | tuple) else sorted(parts))}]"
    if isinstance(value, partial) or inspect.isroutine(value):
        return getattr(value, "__qualname__", "") + bound_to(value, within)
    return (value if inspect.isclass(value) else type(value)).__qualname__


def require_as_imported(written: Callable[..., object], path: Path, source: bytes) -> None:
    """Otherwise the edited file's hash would be recorded while the old code ran."""
    module = inspect.getmodule(written)
    # Other loaders, such as pytest's, rewrite code.
    if not module or type(getattr(module, "__loader__", None)) is not SourceFileLoader:
        return
    now: set[CodeType] = set()
    with suppress(SyntaxError, ValueError):
        now = set(_codes_in(compile(source, path, "exec", dont_inherit=True)))
    # A reload leaves behind those functions that the file no longer has.
    names = {code.co_name for code in now}
    for one in [written, *(one for name, one in vars(module).items() if name in names)]:
        for member in vars(one).values() if inspect.isclass(one) else [one]:
            is_function = isinstance(member, FunctionType | MethodType)
            code = getattr(member, "__code__", None) if is_function else None
            if code and Path(code.co_filename) == path and code not in now:
                raise UserError(
                    f"{path.name} was edited after it was imported, so its old code would run. "
                    "Reload the module with importlib.reload, or restart Python."
                )


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)
