"""Carry a study over into its next round."""

from sqlalchemy import Table, select

from commonwhy.annotation.store import schema
from commonwhy.annotation.store.batches import batched
from commonwhy.annotation.store.database import STREAMED
from commonwhy.annotation.store.records import Study
from commonwhy.annotation.store.vacancies import count_vacancies
from commonwhy.annotation.studies.hidden import Draft
from commonwhy.annotation.studies.item_rows import Row
from commonwhy.annotation.studies.pending_imports import finish_import, reading_study

_PRACTICE = (schema.practice_items, schema.practice_answers)
_ANSWERS = (
    *(schema.tasks, schema.judgments, schema.history, schema.rulings),
    *(schema.model_raters, schema.model_ratings),
)


def copy_round(draft: Draft, earlier: Study, new_practice: bool, afresh: bool) -> None:
    """Answers are kept by item, so a new output that reads like an old one has them too."""
    study = draft.study
    left_out = [*(_PRACTICE if new_practice else ()), *(_ANSWERS if afresh else ())]
    reset: dict[Table, Row] = {
        schema.systems: {"round": study.round} if afresh else {},
        schema.annotators: {"finished_at": None},
        schema.tasks: {"sequence": None, "shown_at": None, "expires_at": None},
        schema.browsers: {"link": None},
    }
    if new_practice:
        reset[schema.annotators] |= {"practice_attempt": 1, "practice_passed": None}
    if study.consent != earlier.consent:
        reset[schema.annotators]["consented_at"] = None

    def carried(table: Table, row: Row) -> Row:
        if table is schema.tasks and row["state"] == "open":
            row["state"] = "expired"
        return row | reset.get(table, {})

    finish_import(draft.database, earlier.id)
    with reading_study(draft.database, earlier.name) as connection:
        # With the browsers, so that nobody comes back as a second rater of their own items.
        for table in (*schema.STUDY_TABLES, schema.browsers):
            if table not in left_out:
                query = select(table).where(table.c.study == earlier.id)
                rows = connection.execute(query, execution_options=STREAMED)
                draft.insert(table, (carried(table, row._asdict()) for row in rows))
        items = connection.scalars(select(schema.items.c.number).filter_by(study=earlier.id)).all()
    draft.write(
        batched(items), lambda connection, some: count_vacancies(connection, study.id, some)
    )
