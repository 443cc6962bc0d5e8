"""A methods paragraph that says only what the study recorded. The datasheet shares its parts."""

from collections.abc import Iterable, Iterator

from commonwhy import __version__
from commonwhy.annotation.analysis.frames import records
from commonwhy.annotation.analysis.questions import changed_by_references, name_without_references
from commonwhy.annotation.analysis.report import Report
from commonwhy.annotation.report import methods_of_design, methods_of_figures
from commonwhy.annotation.report.cells import listed, sentences
from commonwhy.annotation.rubrics.criteria import Criterion
from commonwhy.core.text import counted


def methods_paragraph(report: Report) -> str:
    study, systems, asked = report.study, report.snapshot.systems["name"], asked_criteria(report)
    rater, counts = word_for_a_rater(report), report.counts
    statements = sample(report) if counts.answers else counted(counts.statements, "statement")
    paragraph = sentences(
        f"We evaluated {counted(len(systems), 'system')} "
        f"({', '.join(systems)}) on {statements}"
        + (f" ({study.source})" if study.source else "")
        + f", using commonwhy {__version__}.",
        *methods_of_design.conditions(report),
        *_rubric(report, asked),
        *cleaning(report),
        f"The design asked for {counted(study.raters, rater)} for each item; "
        f"in all, {counted(counts.raters, rater)} gave {counted(counts.answers, 'answer')}.",
        *_shortfall(report),
        *consent(report),
        *practice(report),
        *_earlier_rounds(report),
        *procedure(report),
        *quality(report),
        *methods_of_design.contrasts(report),
        *methods_of_figures.of_people(report),
        references_note(report),
        *methods_of_figures.of_models(report),
        *methods_of_design.automatic_scores(report),
    )
    # A question may hold line breaks.
    return " ".join(paragraph.split())


def sample(report: Report) -> str:
    """The statements that the figures rest on."""
    judged, statements = report.counts.judged_statements, report.counts.statements
    return ("" if judged == statements else f"{judged:,} of ") + counted(statements, "statement")


def word_for_a_rater(report: Report) -> str:
    return "human rater" if len(report.snapshot.model_raters) else "rater"


def asked_criteria(report: Report) -> list[Criterion]:
    """Those of the rubric's that this study's statements and outputs gave occasion for."""
    judged = (report.criteria[name] for name in report.analysis.figures["criterion"].unique())
    has_concepts = report.counts.short_of_raters["concept"] or any(
        one.each_concept for one in judged
    )
    return [
        one
        for one in report.study.rubric.criteria
        if (has_concepts or not one.each_concept)
        and (report.counts.with_references or not one.needs_references)
    ]


def cleaning(report: Report) -> Iterator[str]:
    if report.counts.stripped_outputs:
        # Another round's outputs may have had either, and kept it.
        stripped = counted(report.counts.stripped_outputs, "explanation")
        which = stripped if report.study.round > 1 else f"the {stripped} that had either"
        yield f"Thinking text and Markdown were first stripped from {which}."


def the_form(report: Report) -> str:
    """A sentence's start. Of the form's settings, a study records only its own round's."""
    return f"In round {report.study.round}, the form" if report.study.round > 1 else "The form"


def consent(report: Report) -> Iterator[str]:
    if report.counts.consented:
        given = counted(report.counts.consented, "rater")
        yield f"{the_form(report)} first asked for consent, which {given} gave."


def practice(report: Report) -> Iterator[str]:
    counts = report.counts
    if counts.practice_finished and (mark := report.study.pass_mark) is not None:
        yield (
            f"{the_form(report)} began with "
            f"{counted(counts.practice_items, 'practice item')} with feedback and a pass mark of "
            f"{100 * mark:.3g}%; {counts.practice_passed:,} of the {counts.practice_finished:,} "
            "who finished it passed."
        )
        if counts.failed_practices:
            yield (
                f"In all, {counted(counts.failed_practices, 'attempt')} failed, and "
                f"{counted(counts.passed_on_a_retry, 'rater')} passed only on a retry."
            )


def _earlier_rounds(report: Report) -> Iterator[str]:
    if report.study.round > 1:
        yield (
            f"[TO FILL IN: any consent and practice before round {report.study.round}"
            + (
                ", and which rounds' outputs were stripped.]"
                if report.counts.stripped_outputs
                else ".]"
            )
        )


def procedure(report: Report) -> Iterator[str]:
    if not report.study.is_blind:
        yield methods_of_design.NOT_BLIND
    elif on_the_form := report.counts.answers - report.counts.imported_answers:
        yield (
            f"For {counted(on_the_form, 'answer')}, raters saw no system names and had a random "
            "order of their own."
        )
        yield from _form(report, asked_criteria(report))
    if report.counts.imported_answers:
        yield (
            f"For {counted(report.counts.imported_answers, 'answer')} imported from a file, the "
            "conditions of judging, such as blinding and order, were not recorded."
        )
    if report.study.round > 1:
        with_references = any(one.needs_references for one in asked_criteria(report))
        seen = "a statement's references" if with_references else "a statement"
        yield f"{_rounds(report)} a returning rater may have seen {seen} in an earlier round."


def _rounds(report: Report) -> str:
    if report.study.details.get("afresh"):
        return (
            f"Round {report.study.round} judged everything afresh and kept no earlier answer, but"
        )
    rounds = (f"{row.name} in round {row.round}" for row in records(report.snapshot.systems))
    return (
        f"Systems were added in rounds ({', '.join(rounds)}). Earlier judgments were kept, made "
        "under the guidelines of their own round, and"
    )


def quality(report: Report) -> Iterator[str]:
    if checks := report.counts.checks:
        included = report.annotators[report.annotators["exclusion_reason"].isna()]
        yield (
            f"The study had {counted(checks, 'attention check')}, counted toward no system; "
            f"included raters passed {included['checks_passed'].sum():,} of "
            f"{included['checks_answered'].sum():,}."
        )
    if excluded := len(report.snapshot.excluded):
        # A reason as it was typed may name someone.
        yield f"We excluded {counted(excluded, 'rater')} [TO FILL IN: why]."


def references_note(report: Report) -> str:
    """What the criteria mean in this study, which can depend on its references. It may be empty."""
    rubric, having = report.study.rubric, report.counts.with_references
    needing = [one for one in rubric.criteria if one.needs_references]
    changed = changed_by_references(rubric)
    if needing and not having:
        return sentences(
            f"There were no references, so raters were not asked about {_names(needing)}.",
            *(f"{one.name} asked only “{one.question}”" for one in changed),
        )
    caveat = rubric.preset == "paper" and (
        "Fang and Zhang word their criteria more loosely than this study does"
        + (
            f", and {_names(needing)} here looks at all of a statement's references, so it may "
            "run above theirs."
            if needing
            else "."
        )
    )
    if not needing or having == report.counts.statements:
        return sentences(caveat)
    covering = needing + changed
    return sentences(
        f"{_names(covering)} {'cover' if len(covering) > 1 else 'covers'} the "
        f"{counted(having, 'statement')} with references.",
        *(
            f"For the other {report.counts.statements - having:,}, raters were asked only "
            f"“{one.question}”, which is reported as {name_without_references(one)}."
            for one in changed
        ),
        caveat,
    )


def _names(criteria: Iterable[Criterion]) -> str:
    return listed(criterion.name for criterion in criteria)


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
    about = {
        "explanation": "each explanation",
        "concepts": "each concept",
        "pair": "each two systems' explanations of a statement",
    }[criterion.item_kind]
    answer = "in optional free text" if criterion.optional else criterion.scale.how_answered
    return sentences(
        f"{criterion.name} (“{criterion.question}”) was asked of {about}, {answer}.",
        criterion.excludes and f"It could not be yes together with {criterion.excludes}.",
    )


def _shortfall(report: Report) -> Iterator[str]:
    counts = report.counts.short_of_raters
    if short := [counted(count, noun) for noun, count in counts.items() if count]:
        yield f"{listed(short)} had fewer raters than designed."


def _form(report: Report, asked: list[Criterion]) -> Iterator[str]:
    showing_references = {one.item_kind for one in asked if one.needs_references}
    if early := [one.name for one in asked if one.item_kind in showing_references - {"concepts"}]:
        yield f"Any references were on the screen for {listed(early)}."
    if any(one.scale.is_pair for one in asked):
        yield "The sides of pairs were balanced over systems and raters."
    if any(one.each_concept for one in asked):
        later = "concepts or references" if showing_references == {"concepts"} else "concepts"
        yield (
            f"They judged a statement's explanations before seeing its {later}, and changed "
            f"{counted(report.counts.changed_answers, 'answer')} afterwards."
        )
    if any(one.hint for one in asked):
        yield (
            f"Word-match hints were on for {counted(report.counts.hinted_answers, 'answer')}."
            if report.counts.hinted_answers
            else "Word-match hints were off."
        )
