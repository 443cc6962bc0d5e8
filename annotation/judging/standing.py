"""Keep an annotator's latest answers to an item as the judgments of each output that shares it."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, or_, select

from commonwhy.annotation.judging.assignment import of
from commonwhy.annotation.rubrics.rubric import Answer, Rubric, turned
from commonwhy.annotation.store.records import Seat
from commonwhy.annotation.store.schema import judgments, outputs, pairs, value_columns

_OUTPUTS = select(outputs.c.number).where(
    outputs.c.study == bindparam("of_study"),
    outputs.c.statement == bindparam("statement"),
    or_(
        outputs.c.explanation_item == bindparam("of_item"),
        outputs.c.concepts_item == bindparam("of_item"),
    ),
)
_PAIRS = select(*pairs.c["output", "other_output", "flipped"]).filter_by(
    study=bindparam("of_study"), item=bindparam("of_item")
)
# Any two of a pair item's outputs are either one of its pairs, or a tie that has no judgments.
_JUDGMENTS = (
    judgments.c.study == bindparam("of_study"),
    judgments.c.output.in_(bindparam("outputs", expanding=True)),
    judgments.c.annotator == bindparam("of_annotator"),
    judgments.c.criterion.in_(bindparam("criteria", expanding=True)),
    judgments.c.other_output.in_(bindparam("others", expanding=True)),
)
_FLAGGED = select(judgments.c.changed_after_reveal).where(*_JUDGMENTS)
_WITHDRAW = delete(judgments).where(*_JUDGMENTS)


def replace_judgments(
    connection: Connection,
    seat: Seat,
    rubric: Rubric,
    task: Any,
    answers: Sequence[Answer],
    details: Mapping[str, Any],
) -> None:
    """A judgment that was once changed after the concepts were seen stays marked so."""
    is_pair, this_item = task.kind == "pair", of(seat, statement=task.statement, of_item=task.item)
    subjects: Sequence[Any] = (
        connection.execute(_PAIRS, this_item).all()
        if is_pair
        else [(output, 0, False) for output in connection.scalars(_OUTPUTS, this_item)]
    )
    which = of(
        seat,
        outputs=list({output for output, _, _ in subjects}),
        others=list({other for _, other, _ in subjects}),
        criteria=[criterion.name for criterion in rubric.asked_of(task.kind)],
    )
    flagged = details["changed_after_reveal"] or any(connection.scalars(_FLAGGED, which).all())
    connection.execute(_WITHDRAW, which)
    rows = [
        {
            **vars(seat),
            **details,
            "changed_after_reveal": flagged,
            "output": output,
            "other_output": other,
            "shown_first": flipped == task.swapped if is_pair else None,
            "criterion": answer.criterion,
            "concept": answer.concept,
            **value_columns(answer.value),
        }
        for output, other, flipped in subjects
        for answer in (turned(answers) if flipped else answers)
    ]
    if rows:
        connection.execute(insert(judgments), rows)
