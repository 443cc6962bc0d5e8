"""Come in by a link, and be the same annotator each time.

A browser keeps one token for all of its visits. Someone who comes by a study link is tied to the
browser that they first used, since anyone could type their id into the link.
"""

import re
import secrets
from typing import Any

from sqlalchemy import Connection, delete, exists, insert, select

from commonwhy.annotation.access.credentials import (
    Pass,
    Role,
    hash_token,
    new_token,
    pass_in,
    start_session,
)
from commonwhy.annotation.store.annotators import enrol, fold, never_took_part
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Seat, Study
from commonwhy.annotation.store.schema import (
    annotators,
    browsers,
    history,
    links,
    moves,
    practice_answers,
    sessions,
    tasks,
)
from commonwhy.annotation.store.studies import find_study
from commonwhy.annotation.store.vacancies import release
from commonwhy.core.errors import UserError

MOVE_MINUTES = 60

_NOT_VALID = "This link is not valid any more. Ask the researcher for a new one."


def follow_link(
    database: Database, token: str, participant: str | None = None, browser: str | None = None
) -> tuple[Role, str]:
    """Start a session, and return its token. `browser` is the token of an earlier visit."""
    if participant is not None and not re.fullmatch(r"[\w-]{1,64}", participant, re.ASCII):
        raise UserError("The PROLIFIC_PID in this link is not a participant's id.")
    now = database.now()
    with database.writing() as connection:
        link, annotator = _find_link(connection, token, now)
        if link.kind == "guest":
            guest = new_token()
            start_session(connection, hash_token(guest), now, link.id)
            return "guest", guest
        study = find_study(connection, link.study, lock=True)
        if not (browser and _is_known(connection, hash_token(browser))):
            browser = new_token()
        hashed = hash_token(browser)
        held = _held(connection, hashed, study)
        if annotator is not None:
            if link.kind == "study":  # They are moving here from another browser.
                _require_one_rater(held, next((h for h in held if h.annotator == annotator), None))
            _enter(connection, hashed, now, link.id, Seat(study.id, annotator))
        elif chosen := _returning(held, participant):
            # A personal link stays in charge, so that revoking it shuts its holder out.
            by = chosen.link if chosen.personal else link.id
            _enter(connection, hashed, now, by, Seat(study.id, chosen.annotator))
        else:
            # Nobody is enrolled before the form opens: this may be a chat app's link preview.
            _require_free(connection, study, participant)
            start_session(connection, hashed, now, link.id, participant=participant)
        return "annotator", browser


def seat_of(
    database: Database,
    holder: Pass,
    study: int | None = None,
    annotator: int | None = None,
    consenting: bool = False,
) -> Seat:
    """The browser's seat in the study. `annotator` is whom the page that asks takes it for.

    Where the study asks for consent, a newcomer who is not `consenting` gets the seat 0.
    """
    holder = pass_in(database, holder, study)
    # A page that was drawn for a newcomer may repeat the request that enrolled them.
    was_newcomer = annotator == 0 and holder.by_study_link
    if not (
        annotator is None or was_newcomer or (holder.seat and holder.seat.annotator == annotator)
    ):
        raise UserError("This browser has since opened someone else's link. Open yours again.")
    return holder.seat or _seat_newcomer(database, holder, consenting)


def decline_consent(database: Database, seat: Seat, holder: Pass | None = None) -> None:
    """Forget who they are, unless they have earlier answers or the researcher's personal link."""
    with database.writing() as connection:
        study = find_study(connection, seat.study, lock=True)
        its_links = select(links.c.id).filter_by(study=study.id)
        if holder:
            waiting = sessions.c.token_hash == holder.session, sessions.c.annotator.is_(None)
            connection.execute(delete(sessions).where(*waiting, sessions.c.link.in_(its_links)))
        invited = exists().where(links.c.study == study.id, links.c.annotator == seat.annotator)
        them = delete(annotators).filter_by(study=study.id, number=seat.annotator)
        if connection.execute(them.where(never_took_part(study), ~invited)).rowcount:
            connection.execute(delete(browsers).filter_by(**vars(seat)))
            for table in (sessions, moves):
                theirs = table.c.annotator == seat.annotator, table.c.link.in_(its_links)
                connection.execute(delete(table).where(*theirs))


def _seat_newcomer(database: Database, holder: Pass, consenting: bool) -> Seat:
    """Someone who came by a study link is enrolled when the form opens, or when they consent."""
    with database.writing() as connection:
        study = find_study(connection, holder.study or 0, lock=True)
        session = connection.execute(
            select(sessions).filter_by(token_hash=holder.session, link=holder.link)
        ).first()
        if session is None:
            raise UserError(_NOT_VALID)
        if session.annotator is not None:
            return Seat(study.id, session.annotator)
        if study.consent and not consenting:
            return Seat(study.id, 0)
        _require_free(connection, study, session.participant)
        for held in _held(connection, holder.session, study):
            release(connection, study.id, tasks.c.annotator == held.annotator)
        name = session.participant or f"anonymous-{secrets.token_hex(8)}"
        seat = enrol(connection, study.id, name, recruited=True)
        _enter(connection, holder.session, database.now(), session.link, seat)
        return seat


def issue_move(database: Database, holder: Pass) -> str:
    """The token of a short-lived link by which this annotator goes on in another browser."""
    token, now, seat = new_token(), database.now(), seat_of(database, holder)
    if not seat.annotator:
        raise UserError(
            "You have not begun yet, so just open the study's link in the other browser."
        )
    with database.writing() as connection:
        connection.execute(delete(moves).where(moves.c.expires_at < now))
        connection.execute(
            insert(moves).values(
                token_hash=hash_token(token),
                link=holder.link,
                annotator=seat.annotator,
                expires_at=now + 60 * MOVE_MINUTES,
            )
        )
    return token


def _find_link(connection: Connection, token: str, now: float) -> tuple[Any, int | None]:
    """The link, and the annotator whom the token names, if it names one."""
    hashed = hash_token(token)
    link = connection.execute(select(links).where(links.c.token_hash == hashed)).first()
    if link is None:
        moving = select(*links.c["id", "kind", "study", "revoked"], moves.c.annotator).join(moves)
        link = connection.execute(
            moving.where(moves.c.token_hash == hashed, moves.c.expires_at > now)
        ).first()
    if link is None or link.revoked:
        raise UserError(_NOT_VALID)
    return link, link.annotator


def _is_known(connection: Connection, hashed: str) -> bool:
    """A browser can't choose its own token."""
    places = (select(table).where(table.c.token_hash == hashed) for table in (browsers, sessions))
    return any(connection.execute(query).first() for query in places)


def _held(connection: Connection, hashed: str, study: Study) -> list[Any]:
    """Who this browser has been in the study, the latest first."""
    theirs = (annotators.c.study == study.id) & (annotators.c.number == browsers.c.annotator)
    # Practice counts, or another id would be another try at it.
    judged, practised = (
        exists().where(table.c.study == study.id, table.c.annotator == browsers.c.annotator)
        for table in (history, practice_answers)
    )
    saved = judged | practised
    query = (
        select(browsers, annotators.c.name, links.c.revoked, saved.label("has_saved"))
        .select_from(browsers.join(annotators, theirs).outerjoin(links))
        .where(browsers.c.token_hash == hashed, browsers.c.study == study.id)
        .order_by(browsers.c.entered_at.desc(), browsers.c.personal.desc())
    )
    return list(connection.execute(query))


def _returning(held: list[Any], participant: str | None) -> Any | None:
    """As whom a browser goes on when it opens a study link. None makes it a newcomer."""
    chosen = next((h for h in held if not participant or fold(h.name) == fold(participant)), None)
    _require_one_rater(held, chosen)
    return chosen


def _require_one_rater(held: list[Any], chosen: Any | None) -> None:
    """Refuse a browser that may not go on as `chosen`, which is None for someone new to it."""
    withdrawn = [one for one in held if one.personal and (one.link is None or one.revoked)]
    if withdrawn and not (chosen and chosen.personal and chosen not in withdrawn):
        raise UserError(
            "This browser took part by a personal link that is not valid any more. "
            "Ask the researcher for a new one."
        )
    if chosen and (chosen.personal or chosen is held[0]):
        return
    # It would otherwise rate its own items a second time, or outlast its personal link.
    if other := next((h for h in held if h is not chosen and (h.personal or h.has_saved)), None):
        raise UserError(
            f"This browser already takes part in the study as {other.name}. "
            "Open the link that you used then. Anyone else needs a browser of their own."
        )


def _require_free(connection: Connection, study: Study, participant: str | None) -> None:
    named = annotators.c.folded_name == fold(participant or "")
    found = connection.execute(select(annotators).filter_by(study=study.id).where(named)).first()
    if found:
        theirs = {"study": study.id, "annotator": found.number}
        if not found.recruited or connection.execute(select(links).filter_by(**theirs)).first():
            raise UserError(
                "This id belongs to someone with a personal link. Open that link instead."
            )
        if connection.execute(select(browsers).filter_by(**theirs)).first():
            raise UserError(
                "This id is in use in another browser. If that was you, open the study there and "
                "choose “Go on in another browser”, or ask the researcher for a personal link."
            )
        # A restored study knows no browsers, and format 2 forgot them with their sessions.
        if connection.execute(select(history).filter_by(**theirs).limit(1)).first():
            raise UserError(
                "This id has answers already, from a browser that is no longer known here. "
                "If they are yours, ask the researcher for a personal link."
            )
    elif not study.is_open:
        raise UserError(
            "This study is closed. If you came from Prolific, please return your submission."
        )


def _enter(connection: Connection, hashed: str, now: float, link: int, seat: Seat) -> None:
    start_session(connection, hashed, now, link, seat.annotator)
    kind = connection.scalar(select(links.c.kind).where(links.c.id == link))
    key = {"token_hash": hashed, "study": seat.study, "annotator": seat.annotator}
    connection.execute(delete(browsers).filter_by(**key))
    connection.execute(
        insert(browsers).values(**key, link=link, personal=kind == "personal", entered_at=now)
    )
