"""A text that the rater writes. It is listed, and gives no figure."""

import json
from dataclasses import dataclass

from commonwhy.annotation.rubrics.scales import Scale, Value
from commonwhy.core.errors import UserError
from commonwhy.core.text import MAX_EXPLANATION_LENGTH, check_text


@dataclass(frozen=True)
class FreeText(Scale):
    has_figure = False
    is_numbered = False

    how_answered = "in free text"

    def written(self, value: Value) -> Value:
        return json.dumps(value, ensure_ascii=False)

    def validate(self, value: Value) -> Value:
        if not isinstance(value, str):
            raise UserError(f"{value} is a number, where a text is asked for.")
        return check_text(value, "The text", MAX_EXPLANATION_LENGTH)

    def parse(self, cell: str) -> Value:
        return self.validate(cell)
