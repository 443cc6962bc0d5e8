"""A methods paragraph that says only what the study recorded. The datasheet shares its parts."""

from collections.abc import Iterator

from commonwhy import __version__
from commonwhy.annotation.analysis.figures import Report
from commonwhy.annotation.report import methods_of_figures
from commonwhy.annotation.report.cells import listed, sentences
from commonwhy.annotation.report.sections import references_note
from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.core.text import counted


def methods_paragraph(report: Report) -> str:
    study, systems, asked = report.study, report.analysis.systems, asked_criteria(report)
    rater = "human rater" if report.models else "rater"
    paragraph = sentences(
        f"We evaluated {counted(len(systems), 'system')} "
        f"({', '.join(system.name for system in systems)}) on {report.sample}"
        + (f" ({study.source})" if study.source else "")
        + f", using commonwhy {__version__}.",
        *_rubric(report, asked),
        *cleaning(report),
        f"The design asked for {counted(study.raters, rater)} for each item; "
        f"in all, {counted(report.raters, rater)} gave {counted(report.answers, 'answer')}.",
        *_shortfall(report),
        *consent(report),
        *practice(report),
        *_earlier_rounds(report),
        *procedure(report),
        *quality(report),
        *methods_of_figures.of_people(report),
        references_note(report),
        *methods_of_figures.of_models(report),
    )
    # A question may hold line breaks.
    return " ".join(paragraph.split())


def asked_criteria(report: Report) -> list[Criterion]:
    """Those of the rubric's that this study's statements and outputs gave occasion for."""
    has_concepts = report.concepts_short_of_raters or any(
        rate and report.criteria[name].each_concept
        for system in report.analysis.systems
        for name, rate in system.rates.items()
    )
    return [
        one
        for one in report.study.rubric.criteria
        if (has_concepts or not one.each_concept)
        and (report.statements_with_references or not one.needs_references)
    ]


def cleaning(report: Report) -> Iterator[str]:
    if report.stripped_outputs:
        # Another round's outputs may have had either, and kept it.
        stripped = counted(report.stripped_outputs, "explanation")
        which = stripped if report.study.round > 1 else f"the {stripped} that had either"
        yield f"Thinking text and Markdown were first stripped from {which}."


def the_form(report: Report) -> str:
    """A sentence's start. Of the form's settings, a study records only its own round's."""
    return f"In round {report.study.round}, the form" if report.study.round > 1 else "The form"


def consent(report: Report) -> Iterator[str]:
    if report.consented:
        given = counted(report.consented, "rater")
        yield f"{the_form(report)} first asked for consent, which {given} gave."


def practice(report: Report) -> Iterator[str]:
    if report.practice_finished and (mark := report.study.pass_mark) is not None:
        yield (
            f"{the_form(report)} began with "
            f"{counted(report.practice_items, 'practice item')} with feedback and a pass mark of "
            f"{100 * mark:.3g}%; {report.practice_passed:,} of the {report.practice_finished:,} "
            "who finished it passed."
        )
        if report.failed_practices:
            yield (
                f"In all, {counted(report.failed_practices, 'attempt')} failed, and "
                f"{counted(report.passed_on_a_retry, 'rater')} passed only on a retry."
            )


def _earlier_rounds(report: Report) -> Iterator[str]:
    if report.study.round > 1:
        yield (
            f"[TO FILL IN: any consent and practice before round {report.study.round}"
            + (", and which rounds' outputs were stripped.]" if report.stripped_outputs else ".]")
        )


def procedure(report: Report) -> Iterator[str]:
    if on_the_form := report.answers - report.imported_answers:
        yield (
            f"For {counted(on_the_form, 'answer')}, raters saw no system names and had a random "
            "order of their own."
        )
        yield from _form(report, asked_criteria(report))
    if report.imported_answers:
        yield (
            f"For {counted(report.imported_answers, 'answer')} imported from a file, the "
            "conditions of judging, such as blinding and order, were not recorded."
        )
    if report.study.round > 1:
        rounds = ", ".join(f"{row.name} in round {row.round}" for row in report.analysis.systems)
        yield (
            f"Systems were added in rounds ({rounds}). Earlier judgments were kept, made under "
            "the guidelines of their own round, and a returning rater may have seen a statement"
        ) + (
            "'s references in an earlier round."
            if any(one.needs_references for one in asked_criteria(report))
            else " in an earlier round."
        )


def quality(report: Report) -> Iterator[str]:
    if report.checks:
        included = [row for row in report.annotators if not row.exclusion_reason]
        yield (
            f"The study had {counted(report.checks, 'attention check')}, counted toward no system; "
            f"included raters passed {sum(row.checks_passed for row in included):,} of "
            f"{sum(row.checks_answered for row in included):,}."
        )
    if excluded := sum(bool(row.exclusion_reason) for row in report.annotators):
        # A reason as it was typed may name someone.
        yield f"We excluded {counted(excluded, 'rater')} [TO FILL IN: why]."


def _rubric(report: Report, asked: list[Criterion]) -> Iterator[str]:
    preset, names = report.study.rubric.preset, [one.name for one in asked]
    if preset == "paper":
        noun = "criteria" if len(names) > 1 else "criterion"
        yield f"We used the yes-or-no {noun} {listed(names)} of Fang and Zhang (2022)."
    elif preset == "comve":
        yield (
            "Each explanation was to be scored on ComVE's scale from 0 to 3 (Wang et al., 2020), "
            "in commonwhy's wording."
        )
    else:
        yield from map(_criterion, asked)


def _criterion(criterion: Criterion) -> str:
    scale = criterion.scale
    about = {
        "explanation": "each explanation",
        "concepts": "each concept",
        "pair": "each two systems' explanations of a statement",
    }[criterion.item_kind]
    if criterion.kind == "scale":
        low, high = (
            label if (label := scale.label(end)) == str(end) else f"{end} (“{label}”)"
            for end in (scale.low, scale.high)
        )
        answer = f"on a scale from {low} to {high}"
    else:
        text = "in optional free text" if criterion.optional else "in free text"
        answer = {"yes-no": "yes or no", "pair": "with a tie allowed", "text": text}[criterion.kind]
    return sentences(
        f"{criterion.name} (“{criterion.question}”) was asked of {about}, {answer}.",
        criterion.excludes and f"It could not be yes together with {criterion.excludes}.",
    )


def _shortfall(report: Report) -> Iterator[str]:
    counts = {
        "explanation": report.explanations_short_of_raters,
        "pair": report.pairs_short_of_raters,
        "concept": report.concepts_short_of_raters,
    }
    if short := [counted(count, noun) for noun, count in counts.items() if count]:
        yield f"{listed(short)} had fewer raters than designed."


def _form(report: Report, asked: list[Criterion]) -> Iterator[str]:
    showing_references = {one.item_kind for one in asked if one.needs_references}
    if early := [one.name for one in asked if one.item_kind in showing_references - {"concepts"}]:
        yield f"Any references were on the screen for {listed(early)}."
    if any(one.kind == "pair" for one in asked):
        yield "The sides of pairs were balanced over systems and raters."
    if any(one.each_concept for one in asked):
        later = "concepts or references" if showing_references == {"concepts"} else "concepts"
        yield (
            f"They judged a statement's explanations before seeing its {later}, and changed "
            f"{counted(report.changed_answers, 'answer')} afterwards."
        )
    if any(one.hint for one in asked):
        yield (
            f"Word-match hints were on for {counted(report.hinted_answers, 'answer')}."
            if report.hinted_answers
            else "Word-match hints were off."
        )
