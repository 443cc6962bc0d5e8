"""Rubrics, practice, rulings, model raters, annotators' browsers, and writes made in turns."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from commonwhy.annotation.rubrics.rubric import Rubric

revision = "0003"
down_revision = "0002"

# Someone with a personal link who then opened the study link was given a session by the latter.
_BACK_TO_PERSONAL_LINKS = """
UPDATE sessions SET link = (
    SELECT max(personal.id) FROM links AS personal JOIN links AS used ON used.study = personal.study
    WHERE used.id = sessions.link AND personal.annotator = sessions.annotator
)
WHERE EXISTS (
    SELECT 1 FROM links AS used
    JOIN annotators ON annotators.study = used.study AND NOT annotators.recruited
    JOIN links AS personal ON personal.study = used.study AND personal.annotator = annotators.number
    WHERE used.id = sessions.link AND used.kind = 'study' AND annotators.number = sessions.annotator
)
"""
_BROWSERS_OF_SESSIONS = """
INSERT INTO browsers (study, token_hash, annotator, link, personal, entered_at)
SELECT links.study, sessions.token_hash, sessions.annotator, links.id, links.kind = 'personal', 0
FROM sessions JOIN links ON links.id = sessions.link WHERE sessions.annotator IS NOT NULL
"""
# Each save reserved what came next, so whoever saved their last task had reached the end.
_FINISHED_BEFORE = """
INSERT INTO completions (study, annotator)
SELECT tasks.study, tasks.annotator
FROM tasks JOIN items ON items.study = tasks.study AND items.number = tasks.item
WHERE tasks.sequence IS NOT NULL
GROUP BY tasks.study, tasks.annotator
HAVING max(tasks.sequence) = max(CASE WHEN state IN ('done', 'skipped') THEN tasks.sequence END)
AND count(CASE WHEN state = 'done' AND expected IS NULL THEN 1 END) > 0
AND count(CASE WHEN state = 'done' AND expected IS NULL THEN 1 END)
    >= count(CASE WHEN state = 'skipped' AND expected IS NULL THEN 1 END)
"""
_EXPECTED_ANSWERS = """
UPDATE items SET expected = '[["Reasonable", "", {value}]]'
WHERE expected IS NOT NULL AND CAST(expected AS TEXT) IN ('{value}', '{word}')
"""
# In the history's JSON. The first two make sure that each quote that is left bounds a text.
_YES_AND_NO_AS_NUMBERS = (
    (r"\\", r"\u005c"),
    (r"\"", r"\u0022"),
    ('", true]', '", 1]'),
    ('", false]', '", 0]'),
)


def _required(name: str, kind: Any, default: Any = None) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default=default)


def _key(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, autoincrement=False, nullable=False)


def _of_study(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["study"], ["studies.id"], name=op.f(f"fk_{table}_study"), ondelete="CASCADE"
    )


def _refers(table: str, column: str, other: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["study", column],
        [f"{other}.study", f"{other}.number"],
        name=op.f(f"fk_{table}_study_{column}"),
    )


def _study_table(name: str, key: dict[str, Any], *rest: Any, **refers: str) -> None:
    op.create_table(
        name,
        _key("study", sa.Integer()),
        *(_key(column, kind) for column, kind in key.items()),
        *rest,
        *(_refers(name, column, other) for column, other in refers.items()),
        sa.ForeignKeyConstraint(["study"], ["studies.id"], name=op.f(f"fk_{name}_study")),
        sa.PrimaryKeyConstraint("study", *key, name=op.f(f"pk_{name}")),
    )


def upgrade() -> None:
    _add_browsers()
    _add_columns()
    _free_the_criteria()
    _add_study_tables()


def _add_browsers() -> None:
    op.add_column("studies", sa.Column("hidden_at", sa.Double(), nullable=True))
    op.add_column("sessions", sa.Column("participant", sa.Text(), nullable=True))
    op.create_table(
        "browsers",
        _key("study", sa.Integer()),
        _key("token_hash", sa.Text()),
        _key("annotator", sa.Integer()),
        sa.Column("link", sa.Integer(), nullable=True),
        sa.Column("personal", sa.Boolean(), nullable=False),
        sa.Column("entered_at", sa.Double(), nullable=False),
        _of_study("browsers"),
        sa.ForeignKeyConstraint(
            ["link"], ["links.id"], name=op.f("fk_browsers_link"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("token_hash", "study", "annotator", name=op.f("pk_browsers")),
    )
    op.create_table(
        "moves",
        _key("token_hash", sa.Text()),
        sa.Column("link", sa.Integer(), nullable=False),
        sa.Column("annotator", sa.Integer(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["link"], ["links.id"], name=op.f("fk_moves_link"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("token_hash", name=op.f("pk_moves")),
    )
    op.create_table(
        "completions",
        _key("study", sa.Integer()),
        _key("annotator", sa.Integer()),
        _of_study("completions"),
        sa.PrimaryKeyConstraint("study", "annotator", name=op.f("pk_completions")),
    )
    op.create_table(
        "import_batches",
        _key("study", sa.Integer()),
        _key("number", sa.Integer()),
        sa.Column("saves", sa.LargeBinary(), nullable=False),
        _of_study("import_batches"),
        sa.PrimaryKeyConstraint("study", "number", name=op.f("pk_import_batches")),
    )
    for statement in (_BACK_TO_PERSONAL_LINKS, _BROWSERS_OF_SESSIONS, _FINISHED_BEFORE):
        op.execute(statement)


def _add_columns() -> None:
    for table, column in (
        ("studies", _required("rubric", sa.Text(), "")),
        ("studies", _required("consent", sa.Text(), "")),
        ("studies", sa.Column("pass_mark", sa.Double())),
        ("statements", sa.Column("extra", sa.JSON())),
        ("items", sa.Column("other_explanation", sa.Text())),
        ("items", _required("is_asked", sa.Boolean(), sa.true())),
        ("outputs", sa.Column("original", sa.Text())),
        ("outputs", sa.Column("provenance", sa.JSON())),
        ("annotators", sa.Column("consented_at", sa.Double())),
        ("annotators", _required("practice_attempt", sa.Integer(), "1")),
        ("annotators", sa.Column("practice_passed", sa.Boolean())),
        ("tasks", _required("swapped", sa.Boolean(), sa.false())),
        ("judgments", _required("other_output", sa.Integer(), "0")),
        ("judgments", sa.Column("shown_first", sa.Boolean())),
        ("judgments", sa.Column("text", sa.Text())),
    ):
        op.add_column(table, column)


def _free_the_criteria() -> None:
    """Every study so far has the paper's rubric, and each of its values was a yes or a no."""
    paper = Rubric.named("paper").to_json()
    op.execute(sa.text("UPDATE studies SET rubric = :paper").bindparams(paper=paper))

    op.drop_index("ix_items_checks", "items")
    with op.batch_alter_table("items") as items:
        items.drop_constraint(op.f("ck_items_kind"), type_="check")
        items.create_check_constraint(
            op.f("ck_items_kind"), "kind IN ('explanation', 'concepts', 'pair')"
        )
        items.alter_column("expected", type_=sa.JSON(), postgresql_using="to_json(expected)")
    for value, word in enumerate(("false", "true")):
        op.execute(_EXPECTED_ANSWERS.format(value=value, word=word))
    is_check = sa.text("expected IS NOT NULL")
    op.create_index(
        "ix_items_checks",
        "items",
        ["study", "vacancies"],
        sqlite_where=is_check,
        postgresql_where=is_check,
    )

    with op.batch_alter_table("judgments") as judgments:
        judgments.drop_constraint(op.f("ck_judgments_criterion"), type_="check")
        judgments.drop_constraint(op.f("pk_judgments"), type_="primary")
        judgments.alter_column(
            "value", type_=sa.Integer(), nullable=True, postgresql_using="value::integer"
        )
        judgments.create_primary_key(
            op.f("pk_judgments"),
            ["study", "output", "annotator", "criterion", "concept", "other_output"],
        )

    history = sa.table("history", sa.column("answers"))
    answers: sa.ColumnElement[Any] = sa.cast(history.c.answers, sa.Text)
    for old, new in _YES_AND_NO_AS_NUMBERS:
        answers = sa.func.replace(answers, old, new)
    # In SQLite, JSON is text, and a cast would make a number of it.
    is_text = op.get_bind().dialect.name == "sqlite"
    op.execute(history.update().values(answers=answers if is_text else sa.cast(answers, sa.JSON)))


def _add_study_tables() -> None:
    number, text = sa.Integer(), sa.Text()
    _study_table(
        "pairs",
        {"output": number, "other_output": number},
        sa.Column("item", number),
        _required("flipped", sa.Boolean()),
        output="outputs",
        other_output="outputs",
        item="items",
    )
    op.create_index("ix_pairs_item", "pairs", ["study", "item"])
    op.create_index("ix_pairs_other_output", "pairs", ["study", "other_output"])
    _study_table(
        "practice_items",
        {"number": number},
        *(_required(name, text) for name in ("statement", "explanation")),
        sa.Column("other_explanation", text),
        *(_required(name, sa.JSON()) for name in ("references", "expected")),
        _required("feedback", text),
    )
    _study_table(
        "practice_answers",
        {"annotator": number, "attempt": number, "item": number},
        _required("answers", sa.JSON()),
        _required("is_right", sa.Boolean()),
        _required("answered_at", sa.Double()),
        annotator="annotators",
        item="practice_items",
    )
    _study_table(
        "rulings",
        {"item": number, "criterion": text, "concept": text},
        _required("value", number),
        _required("note", text),
        _required("ruled_at", sa.Double()),
        item="items",
    )
    _study_table(
        "model_raters",
        {"number": number},
        *(_required(name, text) for name in ("name", "source", "model", "revision", "prompt")),
        _required("decoding", sa.JSON()),
        _required("created_at", sa.Double()),
        sa.UniqueConstraint("study", "name", name=op.f("uq_model_raters_study_name")),
        sa.CheckConstraint("source IN ('judge', 'import')", name=op.f("ck_model_raters_source")),
    )
    _study_table(
        "model_ratings",
        {"item": number, "rater": number, "criterion": text, "concept": text},
        sa.Column("value", number),
        _required("reply", text),
        sa.Column("swapped", sa.Boolean()),
        item="items",
        rater="model_raters",
    )
