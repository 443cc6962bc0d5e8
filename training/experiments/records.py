"""Result files: one for each step."""

import json
from pathlib import Path
from typing import Any

from pydantic import Field, JsonValue, ValidationError

from commonwhy.core.atomic import replacing
from commonwhy.core.errors import UserError
from commonwhy.pipeline.cards import Frozen
from commonwhy.training.experiments.steps import Step

BUNDLED_RESULTS = Path(__file__).parent.parent / "results"


class Figure(Frozen):
    value: float
    interval: tuple[float, float] | None = None


class Measurement(Frozen):
    """A step that could not be run has no figures, and its note says why."""

    figures: dict[str, Figure] = Field(default_factory=dict)
    note: str = ""
    # The step's answer to each item, for ensembles and paired tests.
    answers: dict[str, Any] = Field(default_factory=dict)


class Record(Measurement):
    format: int = 1
    settings: dict[str, JsonValue]
    data: str
    graph: str | None = None
    versions: dict[str, str]
    hardware: str
    minutes: float


class Results:
    def __init__(self, folder: Path = BUNDLED_RESULTS) -> None:
        self.folder = folder

    def get(self, step: Step) -> Record | None:
        """The step's record, unless it is missing or of other settings."""
        path = self.path(step)
        if not path.is_file():
            return None
        try:
            record = Record.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise UserError(f"{path} is no result of this version. Move it away.") from error
        return record if record.settings == json.loads(json.dumps(step.settings())) else None

    def put(self, step: Step, record: Record) -> None:
        fields = record.model_dump(mode="json")
        fields["answers"] = fields.pop("answers")
        # A line a field keeps the figures readable above the long list of answers.
        lines = (f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items())
        with replacing(self.path(step)) as partial:
            partial.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")

    def path(self, step: Step) -> Path:
        return self.folder / f"{step.name}.json"
