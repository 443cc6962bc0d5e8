"""Answers by item, pseudonyms, who finished, and a browser's session in each study."""

import secrets
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

from commonwhy.annotation.store.batches import batched, pack, unpack
from commonwhy.annotation.store.database import STREAMED
from commonwhy.annotation.store.migrations.by_item import BY_ITEM, BY_OUTPUT, ItemsOfOutputs

revision = "0004"
down_revision = "0003"

_FINISHED = """
UPDATE annotators SET finished_at = coalesce((
    SELECT max(saved_at) FROM history
    WHERE history.study = annotators.study AND annotator = number AND source = 'form'
), 0)
WHERE (study, number) IN (SELECT study, annotator FROM completions)
"""
# Those who came by a study link, never agreed, and did nothing. A refusal itself was not stored.
_WITHOUT_CONSENT = """
SELECT study, number FROM annotators JOIN studies ON studies.id = annotators.study
WHERE consent <> '' AND recruited AND consented_at IS NULL
AND (study, number) NOT IN (
    SELECT study, annotator FROM tasks UNION SELECT study, annotator FROM practice_answers
    UNION SELECT study, annotator FROM links WHERE annotator IS NOT NULL
)
"""
_OF_THEIR_STUDY = "link IN (SELECT id FROM links WHERE study = :study)"
_FORGET = (
    f"DELETE FROM sessions WHERE annotator = :number AND {_OF_THEIR_STUDY}",
    f"DELETE FROM moves WHERE annotator = :number AND {_OF_THEIR_STUDY}",
    "DELETE FROM browsers WHERE study = :study AND annotator = :number",
    "DELETE FROM annotators WHERE study = :study AND number = :number",
)


def upgrade() -> None:
    op.add_column("studies", sa.Column("details", sa.JSON(), nullable=False, server_default="{}"))
    for table in ("systems", "outputs"):
        op.add_column(table, sa.Column("details", sa.JSON()))
    op.add_column(
        "annotators", sa.Column("pseudonym", sa.Text(), nullable=False, server_default="")
    )
    op.add_column("annotators", sa.Column("finished_at", sa.Double()))
    op.execute(_FINISHED)
    op.drop_table("completions")
    if forgotten := [row._asdict() for row in _run(_WITHOUT_CONSENT)]:
        for statement in _FORGET:
            op.get_bind().execute(sa.text(statement), forgotten)
    _give_pseudonyms()
    _number_the_sessions()
    _keep_answers_by_item()


def _run(statement: str, /, **values: Any) -> sa.CursorResult[*tuple[Any, ...]]:
    return op.get_bind().execute(sa.text(statement), values)


def _new_pseudonym() -> str:
    return f"rater-{secrets.token_hex(5)}"


def _give_pseudonyms() -> None:
    # A later round has a copy of each annotator, under the same number.
    given: dict[tuple[int, str], str] = defaultdict(_new_pseudonym)
    rows = [
        {"study": study, "number": number, "pseudonym": given[number, name]}
        for study, number, name in _run("SELECT study, number, folded_name FROM annotators")
    ]
    if rows:
        name = (
            "UPDATE annotators SET pseudonym = :pseudonym WHERE study = :study AND number = :number"
        )
        op.get_bind().execute(sa.text(name), rows)


def _set_aside(table: str) -> None:
    op.rename_table(table, f"old_{table}")
    if op.get_bind().dialect.name == "postgresql":
        op.execute(f"ALTER INDEX pk_{table} RENAME TO pk_old_{table}")


def _number_the_sessions() -> None:
    _set_aside("sessions")
    op.create_table(
        "sessions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("link", sa.Integer()),
        sa.Column("annotator", sa.Integer()),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.Column("participant", sa.Text()),
        sa.ForeignKeyConstraint(
            ["link"], ["links.id"], name=op.f("fk_sessions_link"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sessions")),
    )
    op.create_index("ix_sessions_token", "sessions", ["token_hash"])
    kept = "token_hash, link, annotator, expires_at"
    # A study link's id is needed only until its owner is enrolled.
    op.execute(
        f"INSERT INTO sessions ({kept}, participant) "
        f"SELECT {kept}, CASE WHEN annotator IS NULL THEN participant END FROM old_sessions"
    )
    op.drop_table("old_sessions")


def _keep_answers_by_item() -> None:
    _set_aside("judgments")
    judgments = _create_judgments()
    for study, round_, hidden_at in _run("SELECT id, round, hidden_at FROM studies").all():
        items = ItemsOfOutputs(
            _stored("outputs", study, "number, explanation_item, concepts_item"),
            _stored("pairs", study, "output, other_output, item, flipped"),
        )
        for batch in batched(items.by_item(_stored("old_judgments", study, ", ".join(BY_OUTPUT)))):
            rows = [dict(zip(BY_ITEM, row, strict=True), study=study) for row in batch]
            op.get_bind().execute(judgments.insert(), rows)
        if hidden_at is None:
            _repack_import(study, round_, items)
    op.drop_table("old_judgments")


def _stored(table: str, study: int, columns: str) -> Iterator[Any]:
    query = sa.text(f"SELECT {columns} FROM {table} WHERE study = :study")
    yield from op.get_bind().execute(query, {"study": study}, execution_options=STREAMED)


def _create_judgments() -> sa.Table:
    number, text, flag, time = sa.Integer, sa.Text, sa.Boolean, sa.Double
    kinds: list[Any] = [number, number, text, text, number, flag, time, text, time, number, text]
    kinds += [flag, number, flag, text, number]
    optional = ("value", "seconds", "hints", "swapped", "text")
    return op.create_table(
        "judgments",
        sa.Column("study", number, nullable=False),
        *(
            sa.Column(
                name,
                kind,
                nullable=name in optional,
                server_default="0" if name.endswith("output") else None,
            )
            for name, kind in zip(BY_ITEM, kinds, strict=True)
        ),
        sa.CheckConstraint("source IN ('form', 'import')", name=op.f("ck_judgments_source")),
        sa.ForeignKeyConstraint(["study"], ["studies.id"], name=op.f("fk_judgments_study")),
        *(
            sa.ForeignKeyConstraint(
                ["study", column],
                [f"{column}s.study", f"{column}s.number"],
                name=op.f(f"fk_judgments_study_{column}"),
            )
            for column in ("item", "annotator")
        ),
        sa.PrimaryKeyConstraint(
            *("study", "item", "annotator", "criterion", "concept", "other_output", "output"),
            name=op.f("pk_judgments"),
        ),
    )


def _repack_import(study: int, round_: int, items: ItemsOfOutputs) -> None:
    """What a killed import left. Its saves held the changed answers, and now hold all."""
    numbers = [number for (number,) in _stored("import_batches", study, "number")]
    if not numbers:
        return
    enrolled = dict(_stored("annotators", study, "folded_name, number"))
    pseudonyms: dict[str, str] = defaultdict(_new_pseudonym)
    this_batch = "WHERE study = :study AND number = :number"
    for number in numbers:
        where, saves = {"study": study, "number": number}, []
        packed = _run(f"SELECT saves FROM import_batches {this_batch}", **where).scalar_one()
        for name, excluded, item, statement, seen, answers, whole, changed, time in unpack(packed):
            folded = unicodedata.normalize("NFKC", name).casefold()
            rows = _earlier_answers(study, enrolled.get(folded), statement) if seen else []
            for output, *question, value, flagged, seconds, comment, hints, other, side in changed:
                figure, text = (None, value) if isinstance(value, str) else (value, None)
                details = flagged, seconds, comment, time, round_, "import", hints
                rows.append((output, 0, *question, figure, *details, other, side, text))
            latest = {(row[0], *row[2:4], row[12]): row for row in rows}
            standing = [row[2:] for row in items.by_item(latest.values()) if row[0] == item]
            line = answers, "", comment, seconds, time, "import"
            save = item, statement, seen, "done" if whole else None, standing, *line
            saves.append(((name, pseudonyms[folded], excluded), save))
        _run(f"UPDATE import_batches SET saves = :saves {this_batch}", saves=pack(saves), **where)


def _earlier_answers(study: int, annotator: int | None, statement: int) -> list[Any]:
    rows = _run(
        f"SELECT {', '.join(BY_OUTPUT)} FROM old_judgments "
        "WHERE study = :study AND annotator = :annotator AND output IN "
        "(SELECT number FROM outputs WHERE study = :study AND statement = :statement)",
        study=study,
        annotator=annotator,
        statement=statement,
    )
    return [(row.output, 0, *row[2:]) for row in rows]
