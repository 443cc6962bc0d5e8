"""The kinds of stage. Each is imported only when a card names it, since most need torch."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from commonwhy.pipeline.cards import Settings
    from commonwhy.pipeline.protocols import Loadable


@dataclass(frozen=True)
class Kind:
    """Two classes, each as "module in this folder:name".

    The settings are imported to read a card, and the stage only to run it.
    """

    settings_name: str
    stage_name: str

    @property
    def settings(self) -> "type[Settings]":
        return cast("type[Settings]", resolve_name(f"{__name__}.{self.settings_name}"))

    @property
    def stage(self) -> "type[Loadable]":
        return cast("type[Loadable]", resolve_name(f"{__name__}.{self.stage_name}"))


# By a card's stage, and then by its kind.
KINDS = {
    "validator": {
        "nli": Kind("nli_settings:NliSettings", "nli:NliValidator"),
        "markchom": Kind("markchom.settings:HeadSettings", "markchom.stage:HeadStage"),
        "chat": Kind("chat.settings:ChatValidatorSettings", "chat.validator:ChatValidator"),
        "second-opinion": Kind("second_opinion:OpinionSettings", "second_opinion:SecondOpinion"),
    },
    "conceptor": {
        "masked-lm": Kind("conceptor_settings:ConceptorSettings", "conceptor:MaskedConceptor"),
        "masked-lm-and-chat": Kind(
            "conceptor_settings:AdvisedSettings", "advised_conceptor:AdvisedConceptor"
        ),
        "graph": Kind("graph.settings:GraphSettings", "graph.conceptor:GraphConceptor"),
        "function": Kind("function:FunctionSettings", "function:FunctionConceptor"),
    },
    "generator": {
        "seq2seq": Kind("seq2seq.settings:GeneratorSettings", "seq2seq.generator:BeamGenerator"),
        "chat": Kind("chat.settings:ChatSettings", "chat.generator:ChatGenerator"),
        "function": Kind("function:FunctionSettings", "function:FunctionGenerator"),
    },
    "scorer": {
        "nli": Kind("nli_settings:NliSettings", "nli:NliScorer"),
        "markchom": Kind("markchom.settings:HeadSettings", "markchom.stage:HeadStage"),
    },
    "judge": {
        "logistic": Kind("picking:JudgeSettings", "picking:LogisticJudge"),
    },
}


def find_kind(stage: str, name: str) -> Kind:
    if name not in KINDS[stage]:
        raise ValueError(
            f"there is no {stage} of the kind {name!r}, only {', '.join(KINDS[stage])}"
        )
    return KINDS[stage][name]
