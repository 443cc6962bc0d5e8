"""Where a study's statements come from, and how its methods word that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from commonwhy.annotation.studies.creation import sample_statements
from commonwhy.core.folders import comve_folder
from commonwhy.core.statements import Statement
from commonwhy.data.comve import Comve, Split
from commonwhy.files.rows import Rows, TableSource
from commonwhy.files.statements import STATEMENTS, statements_in
from commonwhy.files.tables import read_table

MODEL_WRITTEN = Path(__file__).with_name("model_written_statements.csv")


@dataclass(frozen=True)
class Source:
    description: str
    statements: Sequence[Statement]
    # Whether the user gave the ids. Otherwise they are row numbers, or ours.
    has_own_ids: bool = False

    def sample(self, size: int | None, seed: int) -> "Source":
        drawn = sample_statements(self.statements, size, seed)
        if len(drawn) == len(self.statements):
            return self
        whole = f"{len(self.statements):,} {self.description}".strip()
        description = f"a random sample of the {whole}, drawn with seed {seed}"
        return replace(self, description=description, statements=drawn)


def file_source(file: TableSource, references: TableSource | None = None) -> Source:
    table = read_table(file, STATEMENTS)
    statements = statements_in(table, table.ids(), references)
    if file == MODEL_WRITTEN:
        return Source("model-written statements and references bundled with commonwhy", statements)
    description = "" if isinstance(file, Rows) else f"from {file.name}"
    return Source(description, statements, table.has("id"))


def comve_source(split: Split, data: Path | None) -> Source:
    return Source(f"from ComVE's {split} split", Comve(comve_folder(data)).statements(split))
