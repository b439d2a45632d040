"""The supervisor's choice of a judge to let go on from practice."""

from textual import events

from adjudica.session.judging.review import Review
from adjudica.session.oversight.progress import training_standings
from adjudica_tui.bursts import Burst
from adjudica_tui.screens.picker import ListPicker


class SignOffPicker(ListPicker):
    VERB = "sign off"

    def __init__(self, review: Review) -> None:
        standings = training_standings(review.study)
        waiting = {place: now for place, now in standings.items() if not now.may_judge}
        title = review.study.session.kind.title
        super().__init__(
            "Sign a judge off, to go on without having reached the pass mark",
            [
                f"{judge} · {title(group)} · {now.agreed} of {now.answered} in round {now.round}"
                for (judge, group), now in waiting.items()
            ],
            lambda place: review.sign_off(*list(waiting)[place]),
        )

    def heeds(self, key: events.Key, burst: Burst) -> bool:
        """A paste that opened this on its way must not sign off whoever is first."""
        searched = bool(self.field.value.strip()) and self in burst.screens[:2]
        return key.key != "enter" or burst.screens[0] is self or searched

    def pick(self, place: int) -> None:
        self.finish(lambda: self._then(place))
