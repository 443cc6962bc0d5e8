"""The tables. A change here needs a migration in `migrations/versions`.

Rows are numbered within their study, so a study is copied between databases, or into a new
round, without renumbering. Times are seconds since 1970 in UTC.
"""

import secrets
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    CheckConstraint,
    Column,
    Dialect,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
    text,
    true,
)

from commonwhy.annotation.rubrics.rubric import Rubric

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)


class _RubricText(TypeDecorator[Rubric]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Rubric | None, dialect: Dialect) -> str | None:
        return None if value is None else value.to_json()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Rubric | None:
        return None if value is None else Rubric.from_json(value)


def _json_or_none(name: str) -> Column[Any]:
    return Column(name, JSON(none_as_null=True))


def _defaulting(name: str, kind: Any, in_sql: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default=in_sql, **options)


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _key(name: str, kind: Any = Integer) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _study_key() -> Column[int]:
    return Column("study", ForeignKey("studies.id"), primary_key=True, autoincrement=False)


def _goes_with_study() -> Column[int]:
    study = ForeignKey("studies.id", ondelete="CASCADE")
    return Column("study", study, primary_key=True, autoincrement=False)


def _refers(column: str, table: str) -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["study", column], [f"{table}.study", f"{table}.number"])


def _one_of(column: str, *values: str) -> CheckConstraint:
    return CheckConstraint(f"{column} IN ({', '.join(map(repr, values))})", name=column)


studies = Table(
    "studies",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    _required("created_at", Double),
    _required("is_open", Boolean),
    _required("source", Text),
    _required("seed", Integer),
    _required("raters", Integer),
    _required("hints", Boolean),
    _required("guidelines", Text),
    _required("reservation_minutes", Double),
    Column("statements_each", Integer),
    _required("completion_code", Text),
    _required("round", Integer),
    Column("hidden_at", Double),  # Set while it is being built or erased: see studies/hidden.py.
    _required("rubric", _RubricText),
    _required("consent", Text),
    Column("pass_mark", Double),  # None if it has no practice items.
    _defaulting("details", JSON, "{}"),  # As `Design.details`.
    CheckConstraint("raters > 0 AND seed >= 0 AND reservation_minutes > 0", name="settings"),
    # A deleted study's id must never name another: links and open pages still hold it.
    sqlite_autoincrement=True,
)

systems = Table(
    "systems",
    metadata,
    _study_key(),
    _key("number"),
    _required("name", Text),
    _required("version", Text),
    _required("round", Integer),  # The first whose answers about it the study holds.
    _json_or_none("details"),  # As `SystemOutputs.details`.
    UniqueConstraint("study", "name"),
)

statements = Table(
    "statements",
    metadata,
    _study_key(),
    _key("number"),
    Column("id", Text),  # None for an attention check.
    _required("text", Text),
    _required("references", JSON),
    _json_or_none("extra"),  # Its file's other columns, by their headings.
    UniqueConstraint("study", "id"),
)

# One screen of the judging form. Outputs that read the same share their items.
items = Table(
    "items",
    metadata,
    _study_key(),
    _key("number"),
    _required("statement", Integer),
    _required("kind", Text),
    _required("explanation", Text),
    _required("concepts", JSON),
    _json_or_none("expected"),  # An attention check's answers, each [criterion, concept, value].
    _required("shuffle", Double),  # The statement's place, 0 to 1, in the study's random order.
    _required("vacancies", Integer),  # Raters still wanted, with reservations counted as filled.
    # Set for a pair. In every table, a pair's value is that for `explanation`.
    Column("other_explanation", Text),
    # False if the rubric asks nothing of it. It then only holds an output's text or concepts.
    _defaulting("is_asked", Boolean, true()),
    _refers("statement", "statements"),
    _one_of("kind", "explanation", "concepts", "pair"),
    Index("ix_items_statement", "study", "statement"),
    Index(
        "ix_items_vacant",
        *("study", "shuffle", "number", "statement", "kind", "vacancies"),
        sqlite_where=text("vacancies > 0"),
        postgresql_where=text("vacancies > 0"),
    ),
    Index(
        "ix_items_checks",
        *("study", "vacancies"),
        sqlite_where=text("expected IS NOT NULL"),
        postgresql_where=text("expected IS NOT NULL"),
    ),
)

outputs = Table(
    "outputs",
    metadata,
    _study_key(),
    _key("number"),
    _required("statement", Integer),
    Column("system", Integer),  # None for an attention check.
    _required("explanation_item", Integer),
    Column("concepts_item", Integer),
    Column("original", Text),  # The text as it came, if it was cleaned.
    _json_or_none("provenance"),  # Its file's other columns, by their headings.
    _json_or_none("details"),  # As `Output.details`.
    _refers("statement", "statements"),
    _refers("system", "systems"),
    _refers("explanation_item", "items"),
    _refers("concepts_item", "items"),
    UniqueConstraint("study", "statement", "system"),
    Index("ix_outputs_explanation_item", "study", "explanation_item"),
    Index("ix_outputs_concepts_item", "study", "concepts_item"),
)

# Each two outputs for a statement, where the rubric compares them. `output` is the earlier one.
pairs = Table(
    "pairs",
    metadata,
    _study_key(),
    _key("output"),
    _key("other_output"),
    Column("item", Integer),  # None if the two read the same. They then tie, and nobody is asked.
    _required("flipped", Boolean),  # Whether the item has `output` as its `other_explanation`.
    _refers("output", "outputs"),
    _refers("other_output", "outputs"),
    _refers("item", "items"),
    Index("ix_pairs_item", "study", "item"),
    Index("ix_pairs_other_output", "study", "other_output"),
)


def new_pseudonym() -> str:
    """It is random, so no guess at an id can be checked against it."""
    return f"rater-{secrets.token_hex(5)}"


annotators = Table(
    "annotators",
    metadata,
    _study_key(),
    _key("number"),
    _required("name", Text),
    _required("folded_name", Text),
    # Whether they came by a study link, which may resume only such annotators.
    _required("recruited", Boolean),
    Column("exclusion_reason", Text),
    Column("consented_at", Double),
    _defaulting("practice_attempt", Integer, "1"),
    Column("practice_passed", Boolean),  # None until they have finished this attempt.
    _defaulting("pseudonym", Text, "", default=new_pseudonym),
    Column("finished_at", Double),  # When they earned this round's completion code.
    UniqueConstraint("study", "folded_name"),
)

# An item in an annotator's hands.
tasks = Table(
    "tasks",
    metadata,
    _study_key(),
    _key("annotator"),
    _key("item"),
    _required("statement", Integer),
    # What the browser knows the task by. An item's number would hint at its system.
    _required("key", Text),
    Column("sequence", Integer),  # None if it was judged in a spreadsheet or an earlier round.
    _required("state", Text),
    _required("revision", Integer),
    Column("shown_at", Double),
    Column("expires_at", Double),  # Set while it is open.
    # Whether a pair's `other_explanation` is shown first.
    _defaulting("swapped", Boolean, false()),
    _refers("annotator", "annotators"),
    _refers("item", "items"),
    _one_of("state", "open", "done", "skipped", "expired"),
    UniqueConstraint("study", "annotator", "key"),
    Index("ix_tasks_item", "study", "item"),
    Index("ix_tasks_sequence", "study", "annotator", "sequence"),
    Index("ix_tasks_state", "study", "annotator", "state", "sequence"),
    Index("ix_tasks_statement", "study", "annotator", "statement"),
    Index("ix_tasks_expiry", "study", "expires_at"),
)

# The answers that stand, which only `record_saves` writes. A row holds for every output that shares
# its item. Where an import says something else of one of them, a further row names that one.
judgments = Table(
    "judgments",
    metadata,
    _study_key(),
    _key("item"),
    _key("annotator"),
    _key("criterion", Text),
    _key("concept", Text),  # Empty unless the criterion is asked of each concept.
    Column("value", Integer),  # None for a text.
    _required("changed_after_reveal", Boolean),
    Column("seconds", Double),
    _required("comment", Text),
    _required("answered_at", Double),
    _required("round", Integer),
    _required("source", Text),
    Column("hints", Boolean),  # None where it isn't known.
    # With `output`, the row of `pairs` that a further row names. Otherwise 0.
    _defaulting("other_output", Integer, "0", primary_key=True, autoincrement=False),
    Column("swapped", Boolean),  # As a task's. None unless it is a pair whose sides are known.
    Column("text", Text),
    # The output that a further row names. Otherwise 0.
    _defaulting("output", Integer, "0", primary_key=True, autoincrement=False),
    _refers("item", "items"),
    _refers("annotator", "annotators"),
    _one_of("source", "form", "import"),
)

# Every save and skip, never changed.
history = Table(
    "history",
    metadata,
    _study_key(),
    _key("annotator"),
    _key("item"),
    _key("revision"),
    _required("answers", JSON),  # Each [criterion, concept, value].
    _required("skip_reason", Text),
    _required("comment", Text),
    Column("seconds", Double),
    _required("saved_at", Double),
    _required("source", Text),
    _refers("annotator", "annotators"),
    _refers("item", "items"),
    Index("ix_history_item", "study", "item"),
)

practice_items = Table(
    "practice_items",
    metadata,
    _study_key(),
    _key("number"),
    _required("statement", Text),
    _required("explanation", Text),
    Column("other_explanation", Text),  # Set for a pair.
    _required("references", JSON),
    _required("expected", JSON),  # Each [criterion, concept, value].
    _required("feedback", Text),
)

practice_answers = Table(
    "practice_answers",
    metadata,
    _study_key(),
    _key("annotator"),
    _key("attempt"),
    _key("item"),
    _required("answers", JSON),  # Each [criterion, concept, value].
    _required("is_right", Boolean),
    _required("answered_at", Double),
    _refers("annotator", "annotators"),
    _refers("item", "practice_items"),
)

# The researcher's answers, where raters differ.
rulings = Table(
    "rulings",
    metadata,
    _study_key(),
    _key("item"),
    _key("criterion", Text),
    _key("concept", Text),
    _required("value", Integer),
    _required("note", Text),
    _required("ruled_at", Double),
    _refers("item", "items"),
)

# Models have tables of their own, so that no query for people's answers can meet theirs.
model_raters = Table(
    "model_raters",
    metadata,
    _study_key(),
    _key("number"),
    _required("name", Text),
    _required("source", Text),
    # These four are empty where they aren't known, as in an import.
    _required("model", Text),
    _required("revision", Text),
    _required("prompt", Text),
    _required("decoding", JSON),  # Plain values by their names.
    _required("created_at", Double),
    UniqueConstraint("study", "name"),
    _one_of("source", "judge", "import"),
)

model_ratings = Table(
    "model_ratings",
    metadata,
    _study_key(),
    _key("item"),
    _key("rater"),
    _key("criterion", Text),
    _key("concept", Text),
    Column("value", Integer),  # None if the reply was unusable.
    _required("reply", Text),
    Column("swapped", Boolean),  # As a task's. None unless it is a pair whose sides are known.
    _refers("item", "items"),
    _refers("rater", "model_raters"),
)

# What makes up a study, each table after those that it refers to.
STUDY_TABLES = (
    *(systems, statements, items, outputs, pairs, annotators, tasks, judgments, history),
    *(practice_items, practice_answers, rulings, model_raters, model_ratings),
)

# What is left to unpack of an import: see studies/pending_imports.py.
import_batches = Table(
    "import_batches", metadata, _goes_with_study(), _key("number"), _required("saves", LargeBinary)
)

links = Table(
    "links",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("token_hash", Text, nullable=False, unique=True),
    _required("kind", Text),
    _required("label", Text),
    Column("study", ForeignKey("studies.id", ondelete="CASCADE")),
    Column("annotator", Integer),
    _required("created_at", Double),
    _required("revoked", Boolean),
    _one_of("kind", "personal", "study", "guest"),
    sqlite_autoincrement=True,
)

# An annotator's browser has one for each study, all under one token.
sessions = Table(
    "sessions",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("token_hash", Text),
    Column("link", ForeignKey("links.id", ondelete="CASCADE")),  # None for the researcher.
    Column("annotator", Integer),  # By a study link, None until they are enrolled.
    _required("expires_at", Double),
    Column("participant", Text),  # The id that came with a study link, until then.
    Index("ix_sessions_token", "token_hash"),
)

# Who a browser has been in a study. It keeps its token, so this outlasts its sessions.
browsers = Table(
    "browsers",
    metadata,
    _key("token_hash", Text),
    _goes_with_study(),
    _key("annotator"),
    Column("link", ForeignKey("links.id", ondelete="SET NULL")),  # None in an earlier round.
    _required("personal", Boolean),  # Whether that was a personal link.
    _required("entered_at", Double),
)

# Short-lived links by which someone who came by a study link goes on in another browser.
moves = Table(
    "moves",
    metadata,
    _key("token_hash", Text),
    Column("link", ForeignKey("links.id", ondelete="CASCADE"), nullable=False),
    _required("annotator", Integer),
    _required("expires_at", Double),
)

passwords = Table("passwords", metadata, _key("role", Text), _required("hash", Text))

login_attempts = Table(
    "login_attempts", metadata, _required("address", Text), _required("attempted_at", Double)
)
