"""A table of judgments. It can have millions of rows, so they are read one at a time."""

import re
from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from operator import itemgetter
from pathlib import Path

from commonwhy.annotation.rubrics.choices import choice_for
from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.annotation.rubrics.kinds.yes_no import YesNo
from commonwhy.annotation.rubrics.replies import chosen_option
from commonwhy.annotation.rubrics.rubric import Question, Rubric
from commonwhy.annotation.rubrics.scales import LOST, WON, Value
from commonwhy.annotation.store.answers import MAX_COMMENT_LENGTH
from commonwhy.annotation.studies.importing import Judgment
from commonwhy.annotation.studies.model_ratings import NO_REPLY
from commonwhy.annotation.studies.placing import StudyTexts
from commonwhy.core.cells import (
    as_number,
    as_typed,
    text_or_empty,
    value_or_empty,
    without_point,
)
from commonwhy.core.errors import UserError, name_some
from commonwhy.core.stripping import stripped
from commonwhy.core.text import check_text
from commonwhy.core.warnings import warn
from commonwhy.files.column_names import check_our_names
from commonwhy.files.headers import Columns, scan
from commonwhy.files.json_rows import has_key
from commonwhy.files.layouts import HOW_TO_RENAME, Layout, NoHeaderError, plain_heading
from commonwhy.files.reading import Line
from commonwhy.files.rows import TableSource
from commonwhy.files.study.criterion_cells import preference_of, value_of
from commonwhy.files.study.judged_texts import TEXT_COLUMNS, JudgedTexts
from commonwhy.files.study.option_columns import answer_reader
from commonwhy.files.study.work_status import WorkStatus

MAX_JUDGMENTS_BYTES = 200 * 2**20

_WHOSE = ("id", "system", "annotator")
_LONG_FORM = ("criterion", "value")
_ABOUT = ("concept", "other_system", "shown_first", "reply")
_DETAILS = ("comment", "seconds", "changed_after_reveal", "hints", "excluded")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")

# Seconds, comment, changed after reveal, hints, excluded.
_Details = tuple[float | None, str, bool, bool | None, bool]


def is_study_copy(path: Path) -> bool:
    """A .json file is a study's copy, unless its objects are judgments."""
    if path.suffix.lower() != ".json":
        return False
    # A copy names an annotator too if its statements had a column of that name.
    return not has_key(path, "annotator") or has_key(path, "completion_code")


@dataclass(frozen=True)
class ImportTarget:
    """What a table of judgments is read by: its study, and what the user said of it."""

    rubric: Rubric
    systems: Collection[str] = ()
    # An id or a name such as 11.0 is read as 11, unless the study knows it so.
    known: Container[str] = ()
    named: Mapping[str, str] = field(default_factory=dict)  # Our name for each such heading.
    by_model: bool = False
    load_texts: Callable[[], StudyTexts] = dict


class JudgmentRows:
    """The answers of a file, to be gone through once.

    A row holds one answer under `criterion` and `value`, or several in a column for each criterion.
    """

    def __init__(self, source: TableSource, target: ImportTarget) -> None:
        self._target = target
        self._columns, self._lines = _scan(source, target)
        for theirs in target.named:
            if plain_heading(theirs) not in map(plain_heading, self._columns.headings):
                raise UserError(f"{source.name} has no column {theirs!r}. {self._its_columns()}")
        self._wide = [] if all(map(self._columns.has, _LONG_FORM)) else self._criterion_columns()
        self._headings = {criterion.heading for criterion, _ in self._wide}
        self._judged_texts = JudgedTexts(self._columns, self._headings, target.load_texts)
        # Rows repeat a few cells, so each is read once and its one copy is shared.
        self._name = lru_cache(2**16)(lambda cell: without_point(cell, target.known))
        self._criteria = set(map(str.casefold, target.rubric.by_name))
        self._criterion = lru_cache(2**8)(target.rubric.find)
        self._question = lru_cache(2**16)(self._read_question)
        self._value = lru_cache(2**12)(self._read_value)
        self._details = lru_cache(2**12)(_details)
        self.blank = 0  # The rows so far that have no value.
        self.texts = 0  # A model's free texts so far, which are passed over.

    def __iter__(self) -> Iterator[Judgment]:
        columns, width, rows = self._columns, len(self._columns.keys), 0
        keys = map(plain_heading, _WHOSE + _LONG_FORM + _ABOUT + _DETAILS)
        # A column that the file lacks reads the empty cell that is added to each row.
        places = (None if key in self._headings else columns.index(key) for key in keys)
        pick = itemgetter(*(width if place is None else place for place in places))
        status = WorkStatus(columns, self._headings)
        for number, cells, _, fault, _ in self._lines:
            if not (any(cells) or fault):
                continue
            rows, place = rows + 1, columns.place(number)
            try:
                if fault:
                    raise UserError(fault)
                cells = cells[:width] + [""] * (max(width - len(cells), 0) + 1)
                if status.is_unfinished(number, cells):
                    continue
                judgments = self._judgments(place, cells, *pick(cells))
                for one in judgments:
                    self._judged_texts.check(cells, one.id, one.system, one.other_system)
            except UserError as error:
                raise UserError(f"{place}: {error}") from error
            self.blank += not judgments
            yield from judgments
        status.check()
        if not rows:
            raise UserError(f"{columns.name} has a header and no rows.")

    def _judgments(self, place: str, cells: Sequence[str], *picked: str) -> list[Judgment]:
        item, system, annotator, named, cell, concept, other, shown, reply = picked[:9]
        if self._wide:
            answers = [(criterion, read(cells)) for criterion, read in self._wide]
        elif value_or_empty(cell) or named.casefold() in self._criteria:
            answers = [(self._criterion(named), cell)]
        else:
            return []
        system, other, judgments = self._name(system), other and self._name(other), []
        for criterion, cell in answers:
            is_pair = criterion.scale.is_pair
            pair = (system, other) if is_pair else None
            value = self._value(criterion.name, cell, pair)
            if value is None and not (self._target.by_model and criterion.has_figure):
                continue
            if self._target.by_model and not criterion.has_figure:
                self.texts += 1
                continue
            shown_first = _shown_first(self._name(shown), system, other) if is_pair else None
            if shown_first is False and self._is_side(criterion.name, cell, system, other):
                raise UserError(
                    f"{cell[:40]!r} could mean either {system!r} or {other!r}, since shown_first "
                    f"says that {other!r} came first. Give the better system's name instead."
                )
            said = reply or cell
            if value is None:
                said = "" if self._wide else value_or_empty(reply)
            # A wide row's concept and second system are for those criteria that need them.
            about = concept if criterion.each_concept or not self._wide else ""
            judgments.append(
                Judgment(
                    place,
                    self._name(item),
                    system,
                    self._name(annotator),
                    self._question(criterion.name, about),
                    "" if value is None else value,
                    *self._details(*picked[9:]),
                    other if is_pair else "" if self._wide else value_or_empty(other),
                    shown_first,
                    said or NO_REPLY,
                )
            )
        return judgments

    def _is_side(self, name: str, cell: str, system: str, other: str) -> bool:
        """Unlike a system's name, a word such as "first" reads the same when the two are turned."""
        value, turned = (self._value(name, cell, one) for one in ((system, other), (other, system)))
        return value == turned and value in (WON, LOST)

    def _read_value(self, name: str, cell: str, pair: tuple[str, str] | None) -> Value | None:
        criterion = self._target.rubric.by_name[name]
        try:
            return self._parse(criterion, cell, pair)
        except UserError as error:
            if not self._target.by_model:
                raise UserError(f"under {name}, {error}" if self._wide else error) from error
            # To leave these out as unusable would give a figure from the other numbers alone.
            if as_number(cell) is not None:
                raise UserError(
                    f"under {name}, {error} Averages and other scales are not taken: give each "
                    "single rating, or leave the value blank to count it as unusable."
                ) from error
        # A cell may dress up what only a file can hold, such as a system's name.
        with suppress(UserError):
            if isinstance(value := self._parse(criterion, stripped(cell).rstrip("."), pair), int):
                return value
        option = chosen_option(cell, choice_for(criterion)) if criterion.has_figure else None
        return option.answers[0].value if option else cell

    def _parse(self, criterion: Criterion, cell: str, pair: tuple[str, str] | None) -> Value | None:
        systems = self._target.systems
        if pair is None:
            return value_of(criterion, cell)
        if len(set(pair).intersection(systems)) < 2 and value_or_empty(cell):
            return cell  # The importer says which system is wrong.
        return preference_of(criterion, cell, pair, systems)

    def _read_question(self, name: str, concept: str) -> Question:
        # Elsewhere "null" may be the concept itself.
        each_concept = self._target.rubric.by_name[name].each_concept
        return Question(name, concept if each_concept else value_or_empty(concept))

    def _criterion_columns(self) -> list[tuple[Criterion, Callable[[Sequence[str]], str]]]:
        columns, rubric = self._columns, self._target.rubric
        readers = {one.name: answer_reader(columns, one) for one in rubric.criteria}
        found = [(one, read) for one in rubric.criteria if (read := readers[one.name])]
        if not found:
            raise UserError(
                f"{columns.name} needs the columns 'criterion' and 'value', or a column for one "
                f"of {name_some(rubric.by_name)}. {self._its_columns()} {HOW_TO_RENAME}"
            )
        # A misspelt heading would otherwise lose its answers without a word.
        if missing := [
            one.name
            for one in rubric.criteria
            if not readers[one.name] and (columns.has("concept") or not one.each_concept)
        ]:
            warn(f"{columns.name} has no column for {name_some(missing)}.")
        return found

    def _its_columns(self) -> str:
        return f"It has {name_some((heading[:40] for heading in self._columns.headings), 20)}."


def _scan(source: TableSource, target: ImportTarget) -> tuple[Columns, Iterator[Line]]:
    ours = (*_WHOSE, *_LONG_FORM, *_ABOUT, *_DETAILS, *TEXT_COLUMNS, *target.rubric.by_name)
    check_our_names(target.named, ours)
    # An export names models so, which keeps its ratings from being imported as people's.
    aliases = {"modelrater": "annotator"} if target.by_model else {}
    layout = Layout([_WHOSE], aliases, max_bytes=MAX_JUDGMENTS_BYTES, named=target.named)
    try:
        return scan(source, layout)
    except NoHeaderError as error:
        about_outputs = [
            heading
            for heading in error.found
            if any(part in target.known for part in (heading, *re.split(r"[\W_]+", heading)))
        ]
        if len(about_outputs) < 2 or {"id", "system"} <= set(map(layout.key, error.found)):
            raise
        raise UserError(
            f"{source.name} seems to have a column for each statement or system, such as "
            f"{name_some(about_outputs, 3)}, as a survey with one row for each rater does. "
            "Reshape it, with pandas.melt for one, to a row for each id, system and annotator."
        ) from error


def _details(comment: str, *cells: str) -> _Details:
    seconds, changed, hints, excluded = map(value_or_empty, cells)
    return (
        _seconds(seconds) if seconds else None,
        check_text(as_typed(text_or_empty(comment)), "The comment", MAX_COMMENT_LENGTH),
        _is_yes(changed) if changed else False,
        _is_yes(hints) if hints else None,
        _is_yes(excluded) if excluded else False,
    )


def _is_yes(cell: str) -> bool:
    return YesNo().parse(cell) == 1


def _shown_first(cell: str, system: str, other: str) -> bool | None:
    if cell and cell in (system, other):
        return cell == system
    if value_or_empty(cell):
        raise UserError(f"under shown_first, {cell[:40]!r} is neither {system!r} nor {other!r}.")
    return None


def _seconds(cell: str) -> float:
    if _THOUSANDS.fullmatch(cell):
        whole, decimal = cell.replace(",", ""), cell.replace(",", ".")
        raise UserError(
            f"{cell!r} could be {whole} or {decimal} seconds. Write the seconds without a comma."
        )
    seconds = as_number(cell)
    if seconds is None or not 0 <= seconds < 1e9:
        raise UserError(f"{cell[:40]!r} is not a number of seconds.")
    return seconds
