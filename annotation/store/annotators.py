"""Enrol and exclude annotators."""

import unicodedata
from collections.abc import Iterable

from sqlalchemy import ColumnElement, Connection, exists, false, func, insert, or_, select, update

from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Seat, Study
from commonwhy.annotation.store.schema import annotators, new_pseudonym, practice_answers, tasks
from commonwhy.annotation.store.studies import check_name, find_study
from commonwhy.annotation.store.vacancies import count_vacancies, release
from commonwhy.core.errors import UserError
from commonwhy.core.text import check_text

MAX_REASON_LENGTH = 2000


def fold(name: str) -> str:
    """Someone who types "ana" today and "Ana" tomorrow is one annotator."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def find_annotators(connection: Connection, study: int, names: Iterable[str]) -> dict[str, int]:
    """The number of each of these who is enrolled."""
    by_folded = {fold(name): name for name in names}
    rows = connection.execute(
        select(annotators.c.folded_name, annotators.c.number).where(
            annotators.c.study == study, annotators.c.folded_name.in_(by_folded)
        )
    )
    return {by_folded[folded]: number for folded, number in rows}


def require_annotator(connection: Connection, study: Study, name: str) -> int:
    """The number of the annotator whom the researcher means, by name or by pseudonym."""
    folded = fold(check_name(name, "The annotator's name"))
    for column in (annotators.c.pseudonym, annotators.c.folded_name):
        query = select(annotators.c.number).where(annotators.c.study == study.id, column == folded)
        if number := connection.scalar(query):
            return int(number)
    raise UserError(f"The study {study.name!r} has no annotator {name!r}.")


def never_took_part(study: Study) -> ColumnElement[bool]:
    """Of an annotator: they were to consent, have not, and have been given nothing."""
    given = (
        exists().where(table.c.study == study.id, table.c.annotator == annotators.c.number)
        for table in (tasks, practice_answers)
    )
    return annotators.c.consented_at.is_(None) & ~or_(*given) if study.consent else false()


def enrol(
    connection: Connection,
    study: int,
    name: str,
    recruited: bool = False,
    exclusion: str | None = None,
    pseudonym: str | None = None,
) -> Seat:
    """Find the annotator, or add them as described. The caller holds the study's lock."""
    name = check_name(name, "The annotator's name")
    in_study = annotators.c.study == study
    found = connection.execute(
        select(annotators).where(in_study, annotators.c.folded_name == fold(name))
    ).first()
    if found:
        return Seat(study, found.number)
    number = (connection.scalar(select(func.max(annotators.c.number)).where(in_study)) or 0) + 1
    connection.execute(
        insert(annotators).values(
            study=study,
            number=number,
            name=name,
            folded_name=fold(name),
            recruited=recruited,
            exclusion_reason=exclusion,
            pseudonym=pseudonym or new_pseudonym(),
        )
    )
    return Seat(study, number)


def take_seat(database: Database, study: str | int, name: str) -> Seat:
    with database.writing() as connection:
        return enrol(connection, find_study(connection, study, lock=True).id, name)


def annotator_names(database: Database, study_name: str) -> list[str]:
    with database.reading() as connection:
        in_study = annotators.c.study == find_study(connection, study_name).id
        query = select(annotators.c.name).where(in_study).order_by(annotators.c.folded_name)
        return list(connection.scalars(query))


def set_exclusion(database: Database, study_name: str, name: str, reason: str | None) -> None:
    """Exclude with a reason, or include again with None. Their answers stay either way."""
    if reason is not None:
        reason = check_text(reason, "The reason for excluding", MAX_REASON_LENGTH, required=True)
    with database.writing() as connection:
        study = find_study(connection, study_name, lock=True)
        number = require_annotator(connection, study, name)
        named = (annotators.c.study == study.id, annotators.c.number == number)
        earlier = connection.scalar(select(annotators.c.exclusion_reason).where(*named))
        connection.execute(update(annotators).where(*named).values(exclusion_reason=reason))
        if (reason is None) != (earlier is None):
            theirs = tasks.c.annotator == number
            release(connection, study.id, theirs)
            done = connection.scalars(
                select(tasks.c.item).where(
                    tasks.c.study == study.id, theirs, tasks.c.state == "done"
                )
            )
            count_vacancies(connection, study.id, done.all())
