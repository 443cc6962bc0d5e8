"""Small studies, and an annotator who works through them."""

from commonwhy.annotation.analysis.snapshot import take_snapshot
from commonwhy.annotation.judging import form as judging
from commonwhy.annotation.judging.form import Submission
from commonwhy.annotation.rubrics.rubric import Answer, Rubric
from commonwhy.annotation.store.annotators import take_seat
from commonwhy.annotation.store.records import Check, Design, Output, Settings, SystemOutputs
from commonwhy.annotation.store.studies import get_study
from commonwhy.annotation.studies.creation import create_study
from commonwhy.core.statements import Statement

CONCEPTS = ("ice", "river", "size")
PAPER = Rubric.named("paper")
EVERY_KIND = Rubric.from_toml("""
criterion = [
    {name = "True", question = "Is it true?", kind = "yes-no"},
    {name = "Clear", question = "How clear is it?", kind = "scale", scale = [1, 2, 3, 4, 5]},
    {name = "Better", question = "Which is better?", kind = "pair"},
    {name = "Fix", question = "How would you put it?", kind = "text", optional = true},
]
""")


class Clock:
    def __init__(self):
        self.time = 1_800_000_000.0

    def __call__(self):
        return self.time


def statements(count, references=("Ice is cold.",)):
    return [Statement(f"{n:03}", f"Statement {n} is odd.", references) for n in range(count)]


def system(name, of, concepts=CONCEPTS, words=None):
    """Its explanations start with `words`, by default its name backwards, which stays blind."""
    start = words or name[::-1]
    return SystemOutputs(name, "v1", {s.id: Output(f"{start} {s.id}", concepts) for s in of})


def make_study(database, count=3, name="study", systems=None, checks=(), practice=(), **settings):
    """By default `alpha` has three concepts and `beta` none: three items a statement."""
    texts = statements(count)
    chosen = systems(texts) if systems else [system("alpha", texts), system("beta", texts, ())]
    return create_study(
        database, Design(name, "made up", texts, chosen, Settings(**settings), checks, practice)
    )


def check(statement, explanation, yes):
    """An attention check for the paper's rubric."""
    return Check(statement, explanation, (Answer(PAPER.primary.name, "", int(yes)),))


def questions_of_an_output():
    """What the paper's rubric asks of an output that has CONCEPTS."""
    kinds = ("explanation", "concepts")
    return [asked for kind in kinds for asked in PAPER.questions_for(kind, CONCEPTS, True)]


def answers_for(kind, concepts, has_references, yes, rubric=PAPER):
    """With `yes`, the top of each scale and the first of a pair. Else the other end."""

    def value(criterion):
        if not criterion.has_figure:
            return "Fine." if yes else "Ice melts."
        return criterion.scale.high if yes and not criterion.excludes else criterion.scale.low

    asked = rubric.questions_for(kind, concepts, has_references)
    return tuple(Answer(*one, value(rubric.by_name[one.criterion])) for one in asked)


def answers_to(item, yes=True, rubric=PAPER):
    return answers_for(item.kind, item.concepts, bool(item.references), yes, rubric)


def answers_by_output(database, study):
    """The answers as a report has them, with None for what is missing."""
    with database.reading() as connection:
        answers = take_snapshot(connection, study).answers.astype(object)
    return list(answers.where(answers.notna(), None).itertuples())


class Annotator:
    def __init__(self, database, name, study="study"):
        self.database, self.seat = database, take_seat(database, study, name)
        self.rubric = get_study(database, study).rubric

    def screen(self):
        return judging.current_screen(self.database, self.seat)

    def item(self):
        return self.screen().item

    def back(self, item=None):
        return judging.earlier_screen(self.database, self.seat, item and item.key).item

    def send(self, item, **fields):
        return judging.submit(
            self.database, self.seat, Submission(item.key, item.revision, **fields)
        )

    def answer(self, yes=True, item=None, **fields):
        item = item or self.item()
        return self.send(item, answers=answers_to(item, yes, self.rubric), **fields)

    def finish(self, decide=lambda item: True):
        seen, item = [], self.item()
        while item:
            seen.append(item)
            item = self.answer(decide(item), item).item
        return seen
