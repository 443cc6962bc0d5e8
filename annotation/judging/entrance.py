"""What comes before an annotator's first real item: consent, and then a practice round."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from sqlalchemy import Connection, insert, select, update

from commonwhy.annotation.judging.completion import RETURN_SUBMISSION, is_all_judged, reach_end
from commonwhy.annotation.judging.screens import Feedback, Item, Practice, Screen, word_match_hints
from commonwhy.annotation.rubrics.rubric import Answer, as_stored, from_stored
from commonwhy.annotation.store.records import Annotator, PracticeItem, Seat, Study
from commonwhy.annotation.store.schema import annotators, practice_answers, practice_items
from commonwhy.annotation.studies.practice import right_answers_needed
from commonwhy.core.text import counted

_KEY_START = "practice-"
_FIRST_ANSWER_STANDS = "You have answered this practice item before, and that answer stands."


def is_practice(key: str | None) -> bool:
    return key is not None and key.startswith(_KEY_START)


class Entrance:
    """One annotator's way into a study, within a transaction that holds the study's lock."""

    def __init__(
        self, connection: Connection, study: Study, annotator: Annotator, now: float
    ) -> None:
        self._connection, self._study, self._now = connection, study, now
        self._annotator = annotator
        self._lacks_consent = bool(study.consent) and annotator.consented_at is None
        self._attempt = {
            "study": study.id,
            "annotator": annotator.number,
            "attempt": annotator.practice_attempt,
        }

    @property
    def admits(self) -> bool:
        """Whether they may have real items. It takes no query, since every save asks."""
        practised = self._study.pass_mark is None or self._annotator.practice_passed is True
        return practised and not self._lacks_consent

    def current(self) -> Screen:
        """The screen of someone who is not admitted."""
        name = self._annotator.name
        if self._annotator.practice_passed is False:
            return Screen(name, ending=self._parting_words())
        # Nobody should practise for a study that has no work left.
        if is_all_judged(self._connection, self._study):
            seat = Seat(self._study.id, self._annotator.number)
            return Screen(name, ending=reach_end(self._connection, self._study, seat, self._now))
        if self._lacks_consent:
            return Screen(name, asks_consent=True)
        return self._screen(len(self._given))

    def earlier(self, key: str | None) -> Screen | None:
        """The feedback on the practice item before this one, if there is such an item."""
        place = self._place_of(key)
        return self._screen(place - 1) if place else None

    def save(self, key: str, sent: Sequence[Answer]) -> Screen | None:
        """Return the feedback, or None if this is no item that they have been given."""
        place = self._place_of(key)
        if place is None:
            return None
        rubric, (number, item) = self._study.rubric, self._items[place]
        asked = rubric.questions_for(item.kind, item.concepts, bool(item.references))
        answers = tuple(rubric.check_answers(asked, sent))
        if place < len(self._given):
            replayed = answers == self._given[place]
            return replace(self._screen(place), refusal=None if replayed else _FIRST_ANSWER_STANDS)
        self._connection.execute(
            insert(practice_answers).values(
                **self._attempt,
                item=number,
                answers=as_stored(answers),
                is_right=not self._missed(item, answers),
                answered_at=self._now,
            )
        )
        self._given.append(answers)
        if len(self._given) == len(self._items):
            self._connection.execute(
                update(annotators)
                .filter_by(study=self._study.id, number=self._annotator.number)
                .values(practice_passed=self._right >= self._needed)
            )
        return self._screen(place)

    @cached_property
    def _items(self) -> list[tuple[int, PracticeItem]]:
        """Each with its number."""
        query = select(practice_items).filter_by(study=self._study.id).order_by("number")
        return [
            (
                row.number,
                PracticeItem(
                    row.statement,
                    row.explanation,
                    from_stored(row.expected),
                    row.other_explanation,
                    tuple(row.references),
                    row.feedback,
                ),
            )
            for row in self._connection.execute(query)
        ]

    @cached_property
    def _given(self) -> list[tuple[Answer, ...]]:
        """Their answers to the first items, which are only ever taken in order."""
        query = select(practice_answers).filter_by(**self._attempt).order_by("item")
        return [from_stored(row.answers) for row in self._connection.execute(query)]

    @property
    def _right(self) -> int:
        answered = zip(self._items, self._given, strict=False)
        return sum(not self._missed(item, answers) for (_, item), answers in answered)

    @property
    def _needed(self) -> int:
        return right_answers_needed(self._study.pass_mark or 0, len(self._items))

    def _key(self, place: int) -> str:
        return f"{_KEY_START}{self._annotator.practice_attempt}-{place + 1}"

    def _place_of(self, key: str | None) -> int | None:
        """None unless the key is that of an item which they have reached in this attempt."""
        reached = 0 if self._lacks_consent else min(len(self._given) + 1, len(self._items))
        return next((place for place in range(reached) if self._key(place) == key), None)

    def _missed(self, item: PracticeItem, answers: tuple[Answer, ...]) -> tuple[Answer, ...]:
        criteria, given = self._study.rubric.by_name, {one.question: one.value for one in answers}
        return tuple(
            one
            for one in item.expected
            if not criteria[one.criterion].scale.agrees(given[one.question], one.value)
        )

    def _screen(self, place: int) -> Screen:
        item = self._items[place][1]
        if place < len(self._given):
            answers = self._given[place]
            outcome = self._outcome() if place == len(self._items) - 1 else ""
            feedback = Feedback(item.expected, self._missed(item, answers), item.feedback, outcome)
            practice = Practice(place + 1, feedback=feedback)
        else:
            answers, practice = (), Practice(place + 1, "" if place else self._introduction())
        return Screen(
            self._annotator.name,
            answered=len(self._given),
            left=len(self._items) - len(self._given),
            item=self._show(place, answers),
            can_go_back=place > 0,
            practice=practice,
        )

    def _show(self, place: int, answers: tuple[Answer, ...]) -> Item:
        rubric, item = self._study.rubric, self._items[place][1]
        references = item.references if rubric.shows_references(item.kind) else ()
        hinted = item.concepts if self._study.hints else ()
        return Item(
            key=self._key(place),
            revision=1 if answers else 0,
            state="done" if answers else "open",
            kind=item.kind,
            statement=item.statement,
            explanation=item.explanation,
            other_explanation=item.other_explanation,
            concepts=item.concepts,
            references=references,
            hints=word_match_hints(rubric, hinted, item.explanation, references),
            answers=answers,
            comment="",
            after_reveal=False,
        )

    def _introduction(self) -> str:
        size = counted(len(self._items), "practice item")
        stakes = f"You need {self._needed} right to go on, and your first answer to each counts. "
        return (
            f"The study begins with {size}, with feedback on each answer. "
            f"{stakes if self._needed else ''}Please read the guidelines first."
        )

    def _outcome(self) -> str:
        score = f"The practice is over. You had {self._right} of {len(self._items)} right"
        if self._right < self._needed:
            return f"{score}, and the study asks for {self._needed}."
        passed = ", so you have passed" if self._needed else ""
        return f"{score}{passed}. The real items come next, and have no feedback."

    def _parting_words(self) -> str:
        return (
            f"Thank you for taking the time to practise. You had {self._right} of "
            f"{len(self._items)} right, and this study asks for {self._needed}, so it ends here "
            "for you, with no completion code. Careful people can read these questions "
            "differently. If you would like another try, write to the researcher. "
            f"{RETURN_SUBMISSION}"
        )
