"""Record answers, whether they come from the form or from a file."""

import hashlib
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from commonwhy.annotation.rubrics.scales import Value
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.schema import history, judgments, tasks
from commonwhy.annotation.store.vacancies import count_vacancies

MAX_COMMENT_LENGTH = 2000

Source = Literal["form", "import"]

# Imports lie packed in the database, so a change to the two classes here needs a migration.


class StoredAnswer(NamedTuple):
    """A row of `judgments`, without its study, item and annotator."""

    criterion: str
    concept: str
    value: int | None
    changed_after_reveal: bool
    seconds: float | None
    comment: str
    answered_at: float
    round: int
    source: Source
    hints: bool | None
    other_output: int = 0
    swapped: bool | None = None
    text: str | None = None
    output: int = 0

    @property
    def given(self) -> Value:
        return self.text or "" if self.value is None else self.value


class Save(NamedTuple):
    """What an annotator says of an item at one time."""

    item: int
    statement: int
    revision: int  # That of the annotator's task when this was checked.
    state: Literal["done", "skipped"] | None  # None if an import leaves questions unanswered.
    # All that stand afterwards, also those that it doesn't change. A skip changes none.
    standing: Sequence[StoredAnswer]
    # The rest is its line of the history.
    answers: Sequence[Sequence[Value]]
    skip_reason: str
    comment: str
    seconds: float | None
    saved_at: float
    source: Source


_OF_HISTORY = Save._fields[Save._fields.index("answers") :]
_TASKS = select(*tasks.c["annotator", "item", "state", "revision", "expires_at"]).where(
    tasks.c.study == bindparam("of_study"),
    tasks.c.annotator.in_(bindparam("annotators", expanding=True)),
    tasks.c.item.in_(bindparam("items", expanding=True)),
)
_THEIRS = {name: bindparam(f"of_{name}") for name in ("study", "annotator", "item")}  # type: ignore[var-annotated]
_ADVANCE_TASK = update(tasks).filter_by(**_THEIRS)
_WITHDRAW = delete(judgments).filter_by(**_THEIRS)


def record_saves(connection: Connection, study: Study, saves: Sequence[tuple[int, Save]]) -> None:
    """Each save comes with its annotator's number. The caller holds the study's lock."""
    items, annotators = list({save.item for _, save in saves}), list({one for one, _ in saves})
    which = {"of_study": study.id, "annotators": annotators, "items": items}
    known = {(task.annotator, task.item): task for task in connection.execute(_TASKS, which)}
    new_tasks, advanced, withdrawn, standing, lines = (list[dict[str, Any]]() for _ in range(5))
    for annotator, save in saves:
        key = {"study": study.id, "annotator": annotator, "item": save.item}
        task = known.get((annotator, save.item))
        if task is None:
            revision = 1
            unseen = {
                "statement": save.statement,
                "key": _task_key(annotator, save),
                "revision": revision,
            }
            new_tasks.append({**key, **unseen, "state": save.state or "expired"})
        elif task.state == "done" and task.revision != save.revision:
            continue  # They have answered on the form since, and the later answer stands.
        else:
            revision = task.revision + 1
            theirs = {f"of_{name}": value for name, value in key.items()}
            state, expires_at = (save.state, None) if save.state else (task.state, task.expires_at)
            advanced.append(
                theirs | {"state": state, "expires_at": expires_at, "revision": revision}
            )
            if task.revision and save.state != "skipped":
                withdrawn.append(theirs)
        standing += (
            dict(zip(StoredAnswer._fields, row, strict=True), **key) for row in save.standing
        )
        lines.append(
            {name: getattr(save, name) for name in _OF_HISTORY} | key | {"revision": revision}
        )
    for statement, rows in (
        (insert(tasks), new_tasks),
        (_ADVANCE_TASK, advanced),
        (_WITHDRAW, withdrawn),
        (insert(judgments), standing),
        (insert(history), lines),
    ):
        if rows:
            connection.execute(statement, rows)
    count_vacancies(connection, study.id, items)


def number_and_text(value: Value) -> tuple[int | None, str | None]:
    """An answer's `value` and `text`, of which it has one."""
    return (None, value) if isinstance(value, str) else (value, None)


def _task_key(annotator: int, save: Save) -> str:
    """The same whenever an import is unpacked. The import's exact time keeps it from a guess."""
    return hashlib.sha256(repr((annotator, save.item, save.saved_at)).encode()).hexdigest()[:16]
