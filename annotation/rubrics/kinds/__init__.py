"""The kinds of criterion, by their names in a rubric's file."""

from commonwhy.annotation.rubrics.kinds.free_text import FreeText
from commonwhy.annotation.rubrics.kinds.preference import Preference
from commonwhy.annotation.rubrics.kinds.yes_no import YesNo
from commonwhy.annotation.rubrics.scales import Scale

KINDS: dict[str, type[Scale]] = {
    "yes-no": YesNo,
    "scale": Scale,
    "pair": Preference,
    "text": FreeText,
}
