"""Who may do what: the researcher's password, links and browser sessions. Secrets stay hashed."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from commonwhy.annotation.store.annotators import enrol, find_annotators
from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Seat
from commonwhy.annotation.store.schema import (
    browsers,
    links,
    login_attempts,
    moves,
    passwords,
    sessions,
    tasks,
)
from commonwhy.annotation.store.studies import check_name, find_study
from commonwhy.annotation.store.vacancies import release
from commonwhy.core.errors import UserError

LinkKind = Literal["personal", "study", "guest"]
Role = Literal["researcher", "annotator", "guest"]

MIN_PASSWORD_LENGTH = 8
SESSION_SECONDS = 30 * 24 * 3600
# Until someone is enrolled, their id is only in their session.
NEWCOMER_SECONDS = 24 * 3600
THROTTLE_SECONDS = 300
ATTEMPTS_PER_ADDRESS = 5
ATTEMPTS_IN_ALL = 50

_PASSWORD = select(passwords.c.hash).where(passwords.c.role == "researcher")
_SESSION = (
    select(sessions.c.link, sessions.c.annotator, *links.c["kind", "study", "revoked"])
    .select_from(sessions.outerjoin(links))
    .where(sessions.c.token_hash == bindparam("hash"), sessions.c.expires_at > bindparam("now"))
    .order_by(sessions.c.id.desc())
)


class TooManyAttemptsError(UserError):
    pass


@dataclass(frozen=True)
class Pass:
    """What a browser session is good for."""

    role: Role
    # The rest is an annotator's. One who came by a study link has no seat until enrolled.
    seat: Seat | None = None
    session: str = ""
    link: int | None = None
    by_study_link: bool = False
    study: int | None = None


@dataclass(frozen=True)
class Link:
    id: int
    kind: LinkKind
    label: str
    study: int | None
    created_at: float
    revoked: bool
    token_hash: str


def set_password(database: Database, password: str | None) -> None:
    """Set or remove the password. Either way, every researcher's browser is logged out."""
    if password is not None and len(password) < MIN_PASSWORD_LENGTH:
        raise UserError(f"The password needs at least {MIN_PASSWORD_LENGTH} characters.")
    hashed = None if password is None else PasswordHasher().hash(password)
    with database.writing() as connection:
        connection.execute(delete(passwords))
        connection.execute(delete(login_attempts))
        connection.execute(delete(sessions).where(sessions.c.link.is_(None)))
        if hashed:
            connection.execute(insert(passwords).values(role="researcher", hash=hashed))


def has_password(database: Database) -> bool:
    return identify(database, None)[0]


def identify(database: Database, *tokens: str | None) -> tuple[bool, list[Pass]]:
    """Whether a password is set, and the passes that these session tokens stand for.

    An annotator's is that of the link which they followed last.
    """
    with database.reading() as connection:
        held = [_passes(connection, hash_token(token), database.now()) for token in tokens if token]
        return connection.scalar(_PASSWORD) is not None, [passes[0] for passes in held if passes]


def pass_in(database: Database, holder: Pass, study: int | None) -> Pass:
    """The same browser's pass for this study, which need not be the last that it opened."""
    if study in (None, holder.study):
        return holder
    with database.reading() as connection:
        for found in _passes(connection, holder.session, database.now()):
            if found.study == study:
                return found
    raise UserError("This browser is not signed in to this study any more. Open your link again.")


def log_in(database: Database, password: str, address: str) -> str:
    """Return a researcher's session token."""
    now, from_there = database.now(), login_attempts.c.address == address
    # The attempt is counted before it is checked, so that guesses sent at once count too.
    with database.writing() as connection:
        hashed = connection.scalar(_PASSWORD.with_for_update())
        old = login_attempts.c.attempted_at < now - THROTTLE_SECONDS
        connection.execute(delete(login_attempts).where(old))
        recent = connection.scalars(select(login_attempts.c.address)).all()
        if recent.count(address) >= ATTEMPTS_PER_ADDRESS or len(recent) >= ATTEMPTS_IN_ALL:
            raise TooManyAttemptsError(
                f"Too many attempts. Try again in {THROTTLE_SECONDS // 60} minutes."
            )
        connection.execute(insert(login_attempts).values(address=address, attempted_at=now))
    if hashed is None:
        raise UserError("No password is set.")
    try:
        PasswordHasher().verify(hashed, password)
    except VerificationError as error:
        raise UserError("That is not the password.") from error
    with database.writing() as connection:
        connection.execute(delete(login_attempts).where(from_there))
        token = new_token()
        start_session(connection, hash_token(token), now)
        return token


def log_out(database: Database, token: str) -> None:
    """An annotator leaves every study, and their reserved items go to others."""
    with database.writing() as connection:
        seats = [one.seat for one in _passes(connection, hash_token(token), database.now())]
        for seat in sorted(filter(None, seats), key=lambda seat: seat.study):
            find_study(connection, seat.study, lock=True)
            release(connection, seat.study, tasks.c.annotator == seat.annotator)
        connection.execute(delete(sessions).where(sessions.c.token_hash == hash_token(token)))


def issue_link(
    database: Database, kind: LinkKind, label: str, study: str | int | None = None
) -> str:
    """Return the link's token, which can't be shown again.

    A personal link's label is a name. It revokes their earlier ones, which may be in other hands.
    """
    label, token = check_name(label, "The name"), new_token()
    with database.writing() as connection:
        study_id = None if kind == "guest" else find_study(connection, study or "", lock=True).id
        seat = enrol(connection, study_id, label) if study_id and kind == "personal" else None
        for earlier in _personal_links(connection, seat) if seat else ():
            _revoke(connection, earlier, database.now())
        connection.execute(
            insert(links).values(
                token_hash=hash_token(token),
                kind=kind,
                label=label,
                study=study_id,
                annotator=seat.annotator if seat else None,
                created_at=database.now(),
                revoked=False,
            )
        )
    return token


def has_personal_link(database: Database, study: str | int, name: str) -> bool:
    """Whether issuing one to them would revoke another."""
    with database.reading() as connection:
        study_id = find_study(connection, study).id
        number = find_annotators(connection, study_id, [name]).get(name)
        return bool(number and _personal_links(connection, Seat(study_id, number)))


def list_links(database: Database, study: int | None) -> list[Link]:
    """A study's links, or with None the guests'."""
    columns = links.c["id", "kind", "label", "study", "created_at", "revoked", "token_hash"]
    with database.reading() as connection:
        rows = connection.execute(select(*columns).where(links.c.study == study).order_by("id"))
        return [Link(**row._asdict()) for row in rows]


def revoke_link(database: Database, link_id: int) -> None:
    """Browsers that came in by it are shut out too, and their items go to others."""
    with database.writing() as connection:
        link = connection.execute(select(links).where(links.c.id == link_id)).first()
        if link is None:
            raise UserError("There is no such link.")
        if link.study:
            find_study(connection, link.study, lock=True)
        _revoke(connection, link, database.now())


def _personal_links(connection: Connection, seat: Seat) -> Sequence[Row[Any]]:
    return connection.execute(select(links).filter_by(**vars(seat), revoked=False)).all()


def _revoke(connection: Connection, link: Row[Any], now: float) -> None:
    connection.execute(update(links).where(links.c.id == link.id).values(revoked=True))
    if link.kind == "personal":
        _close_other_ways_in(connection, link)
    if link.study:
        came_by_it = select(browsers.c.annotator).where(browsers.c.link == link.id)
        still_in = (
            select(sessions.c.annotator)
            .join(links)
            .where(links.c.study == link.study, ~links.c.revoked)
            .where(sessions.c.annotator.is_not(None), sessions.c.expires_at > now)
        )
        whose = tasks.c.annotator
        release(connection, link.study, whose.in_(came_by_it), whose.not_in(still_in))


def was_revoked(database: Database, token: str) -> bool:
    """Whether this session ended because its link was revoked."""
    query = select(links.c.revoked).join(sessions).where(sessions.c.token_hash == hash_token(token))
    with database.reading() as connection:
        return bool(connection.scalar(query.order_by(sessions.c.id.desc())))


def start_session(
    connection: Connection,
    hashed: str,
    now: float,
    link: int | None = None,
    annotator: int | None = None,
    participant: str | None = None,
) -> None:
    """It takes the place of the token's session in the same study."""
    study = select(links.c.study).where(links.c.id == link).scalar_subquery().correlate(None)
    in_study = sessions.c.link.in_(select(links.c.id).where(links.c.study == study))
    old = (sessions.c.expires_at < now) | ((sessions.c.token_hash == hashed) & in_study)
    connection.execute(delete(sessions).where(old))
    connection.execute(
        insert(sessions).values(
            token_hash=hashed,
            link=link,
            annotator=annotator,
            participant=participant,
            expires_at=now + (NEWCOMER_SECONDS if participant else SESSION_SECONDS),
        )
    )


def new_token() -> str:
    return secrets.token_urlsafe(24)


def hash_token(token: str) -> str:
    # A token is random and long, so a fast hash is as safe as a slow one.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _close_other_ways_in(connection: Connection, personal: Row[Any]) -> None:
    """Wherever its holder came in by a study link, they now count as having come by this one."""
    study_links = select(links.c.id).filter_by(study=personal.study, kind="study")
    for table, more in ((sessions, {}), (moves, {}), (browsers, {"personal": True})):
        theirs = (table.c.annotator == personal.annotator, table.c.link.in_(study_links))
        connection.execute(update(table).where(*theirs).values(link=personal.id, **more))


def _passes(connection: Connection, hashed: str, now: float) -> list[Pass]:
    """The latest first."""
    rows = connection.execute(_SESSION, {"hash": hashed, "now": now})
    return [_pass(row, hashed) for row in rows if not row.revoked]


def _pass(session: Row[Any], hashed: str) -> Pass:
    if session.link is None:
        return Pass("researcher")
    if session.kind == "guest":
        return Pass("guest")
    seat = None if session.annotator is None else Seat(session.study, session.annotator)
    return Pass("annotator", seat, hashed, session.link, session.kind == "study", session.study)
