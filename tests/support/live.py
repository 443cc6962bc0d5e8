"""A live study, filled as "Judge this" fills it."""

from benchmarks.harness.studies import CONCEPTS, answers_to
from commonwhy.annotation.judging import form as judging
from commonwhy.annotation.judging.form import Submission
from commonwhy.annotation.judging.one_output import SeatAtOutput
from commonwhy.annotation.store.annotators import take_seat
from commonwhy.annotation.store.records import Output, SystemOutputs
from commonwhy.annotation.studies.live import RATER, ShownOutput, keep_shown


def shown(statement, explanation, system="alpha", concepts=CONCEPTS, steered=False, weights="1"):
    described = SystemOutputs(system, f"v{weights}", {}, {"system": system, "fingerprint": weights})
    return ShownOutput(statement, described, Output(explanation, concepts), steered)


def seat_at(database, result):
    study, output = keep_shown(database, result)
    return study, SeatAtOutput(study.id, take_seat(database, study.id, RATER).annotator, output)


def judge(database, result, yes=True):
    study, seat = seat_at(database, result)
    screen = judging.current_screen(database, seat)
    while item := screen.item:
        answers = answers_to(item, yes, study.rubric)
        screen = judging.submit(database, seat, Submission(item.key, item.revision, answers))
    return study


def live_study(database):
    """Three statements and three systems, with five outputs. The last is not judged."""
    judge(database, shown("Fish walk.", "Fish have no legs."))
    judge(database, shown("Cats bark.", "Cats are small."), yes=False)
    judge(database, shown("Cats bark.", "Only dogs bark.", steered=True))
    judge(database, shown("Ice burns.", "Ice is hot.", "beta", ()), yes=False)
    return keep_shown(database, shown("Fish walk.", "Fish swim.", "beta", ()))[0]
