"""The judging form with made-up items, for a researcher to try a rubric. It saves nothing."""

import json
from dataclasses import asdict
from typing import get_args

from commonwhy.annotation.judging.screens import Item
from commonwhy.annotation.rubrics.criteria import ItemKind
from commonwhy.annotation.rubrics.guidelines import default_guidelines
from commonwhy.annotation.rubrics.rubric import Rubric
from commonwhy.web.form.embedding import embedded_form
from commonwhy.web.form.layout import form_layout
from commonwhy.web.rendering import markdown


def preview_of(rubric: Rubric) -> str:
    kinds = [kind for kind in get_args(ItemKind) if rubric.asked_of(kind)]
    preview = {
        "layout": form_layout(rubric),
        "guidelines": markdown(default_guidelines(rubric)),
        "items": [asdict(_made_up(rubric, kind)) for kind in kinds],
    }
    return embedded_form(preview=json.dumps(preview))


def _made_up(rubric: Rubric, kind: ItemKind) -> Item:
    return Item(
        key=kind,
        revision=0,
        state="open",
        kind=kind,
        statement="She dried her hair with a toaster.",
        explanation="A toaster is for browning bread.",
        other_explanation="Toasters are kept in the kitchen." if kind == "pair" else None,
        concepts=("bread", "warm") if kind == "concepts" else (),
        references=("Toasters heat slices of bread.",) if rubric.shows_references(kind) else (),
        hints=(),
        answers=(),
        comment="",
        after_reveal=False,
    )
