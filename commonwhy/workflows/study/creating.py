"""Make a study from statements, our systems and other people's files."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from commonwhy.annotation.store.database import Database
from commonwhy.annotation.store.records import Design, Settings, Study
from commonwhy.annotation.store.studies import (
    check_name,
    find_study,
    require_unused,
    study_statements,
    system_names,
)
from commonwhy.annotation.studies.checks import check_disguise, merge_checks
from commonwhy.annotation.studies.creation import (
    check_plan,
    check_settings,
    check_system_names,
    create_study,
    sample_statements,
)
from commonwhy.core.errors import UserError
from commonwhy.core.progress import Notify
from commonwhy.core.statements import Statement
from commonwhy.core.warnings import warn
from commonwhy.data.comve import Comve, Split
from commonwhy.files.known_answers import read_checks, read_practice
from commonwhy.files.layouts import Layout
from commonwhy.files.rows import TableSource
from commonwhy.files.statements import read_statements, split_concepts
from commonwhy.files.study_files import read_outputs
from commonwhy.files.tables import read_table
from commonwhy.pipeline.catalog import BUNDLED
from commonwhy.pipeline.system import System
from commonwhy.workflows.study.cleaning import fit_outputs
from commonwhy.workflows.study.generating import generating
from commonwhy.workflows.study.sensible import warn_of_sensible

PAPER_SYSTEMS = ("paper-t5", "paper-kg", "paper-bert")
_CONCEPTS = Layout([["id", "concepts"]], {})
# A study is put together in memory, at about 2.5 kB an output.
MAX_OUTPUTS = 500_000


@dataclass(frozen=True)
class Source:
    description: str
    statements: Sequence[Statement]


@dataclass(frozen=True)
class StudyRequest:
    """A study as the researcher asks for it."""

    name: str
    source: Source | str  # Statements, or the name of the study whose next round this is.
    systems: Sequence[System] = ()
    output_files: Sequence[tuple[str, TableSource]] = ()
    sample: int | None = None
    checks_file: TableSource | None = None
    # The settings that differ from the defaults, or from the earlier round's.
    settings: dict[str, Any] = field(default_factory=dict)
    # Concepts by statement id, under the name of a system whose conceptor then need not run.
    known_concepts: Mapping[str, Mapping[str, tuple[str, ...]]] = field(default_factory=dict)
    practice_file: TableSource | None = None
    concepts: bool = True  # If not, the rubric's criteria about each concept are left out.
    strip: bool = True  # Whether thinking and Markdown are taken out of the explanations.
    # It looks for statements that make sense, but only if its validator is in memory already.
    validator: System | None = None


def file_source(path: TableSource, references: TableSource | None = None) -> Source:
    return Source(
        f"from {path.name}" if isinstance(path, Path) else "", read_statements(path, references)
    )


def comve_source(folder: Path, split: Split) -> Source:
    return Source(f"from ComVE's {split} split", Comve(folder).statements(split))


def paper_request(request: StudyRequest, open_system: Callable[[str], System]) -> StudyRequest:
    """Fang and Zhang's study on ComVE's test split: 50 statements and their three systems."""
    given = [system for system in request.systems if system.spec.name not in PAPER_SYSTEMS]
    bundled = read_table(BUNDLED / "paper-kg" / "test_concepts.csv", _CONCEPTS)
    concepts = (split_concepts([cell]) for cell in bundled.column("concepts"))
    return replace(
        request,
        systems=[*map(open_system, PAPER_SYSTEMS), *given],
        sample=50 if request.sample is None else request.sample,
        known_concepts={"paper-kg": dict(zip(bundled.ids(), concepts, strict=True))},
    )


def sample_source() -> Source:
    statements = read_statements(Path(__file__).with_name("model_written_statements.csv"))
    return Source("model-written statements and references bundled with commonwhy", statements)


def make_study(database: Database, request: StudyRequest, progress: Notify) -> Study:
    """Everything that can be wrong is checked before a model runs or a row is stored."""
    like = request.source if isinstance(request.source, str) else None
    settings, earlier, earlier_systems = Settings(), None, list[str]()
    with database.reading() as connection:
        require_unused(connection, check_name(request.name, "The study's name"))
        if isinstance(request.source, Source):
            source = request.source
        elif request.sample is None:
            earlier = find_study(connection, request.source)
            source = Source(earlier.source, study_statements(connection, earlier.id))
            settings, earlier_systems = earlier.settings, list(system_names(connection, earlier.id))
        else:
            raise UserError(
                "A new round keeps the earlier study's statements, so it takes no sample."
            )
    settings = check_settings(_settings(request, settings))
    labels = [label for label, _ in request.output_files]
    names = [*earlier_systems, *(system.spec.name for system in request.systems), *labels]
    check_system_names(names)
    for system in request.systems:
        system.spec.require("generator")

    statements = sample_statements(source.statements, request.sample, settings.seed)
    if (outputs := len(statements) * (len(request.systems) + len(labels))) > MAX_OUTPUTS:
        raise UserError(
            f"These statements and systems make {outputs:,} outputs; the limit is "
            f"{MAX_OUTPUTS:,}. Take a sample of the statements."
        )
    check_plan(settings.rubric, len(names), len(statements), earlier)
    description = source.description
    if len(statements) < len(source.statements):
        description = f"a random sample of the {len(source.statements):,} {description}".strip()
        description += f", drawn with seed {settings.seed}"
    rubric = settings.rubric
    given = read_checks(request.checks_file, rubric) if request.checks_file else []
    checks, _ = merge_checks(given, rubric, {})
    check_disguise(checks, rubric, statements)
    practice = read_practice(request.practice_file, rubric) if request.practice_file else []
    from_files = [
        fit_outputs(read_outputs(path, label, statements, source.statements), request.strip)
        for label, path in request.output_files
    ]
    needing = [one.name for one in rubric.criteria if one.needs_references]
    if needing and not any(statement.references for statement in statements):
        verb = "is" if len(needing) == 1 else "are"
        warn(f"The statements have no references, so {' and '.join(needing)} {verb} left out.")
    with ExitStack() as kept:
        generated = []
        for system in request.systems:
            concepts = request.known_concepts.get(system.spec.name)
            generated.append(kept.enter_context(generating(system, statements, concepts, progress)))
        systems = [fit_outputs(system, request.strip) for system in generated] + from_files
        if not like:
            warn_of_sensible(statements, systems, request.systems, request.validator, progress)
        design = Design(request.name, description, statements, systems, settings, checks, practice)
        return create_study(database, design, like)


def _settings(request: StudyRequest, defaults: Settings) -> Settings:
    given = {name: value for name, value in request.settings.items() if value is not None}
    settings = replace(defaults, **given)
    # Only a new round has a reason for an empty one: to drop the earlier round's.
    if "consent" in given and not settings.consent.strip() and isinstance(request.source, Source):
        raise UserError("The consent text is empty, so nobody would be asked for consent.")
    if "pass_mark" in given and not request.practice_file and defaults.pass_mark is None:
        raise UserError("A pass mark is for a practice round. Give a file of practice items too.")
    return replace(
        settings,
        rubric=settings.rubric if request.concepts else settings.rubric.without_concepts(),
        # 0 lifts a limit, also one that an earlier round had.
        statements_each=settings.statements_each or None,
    )
