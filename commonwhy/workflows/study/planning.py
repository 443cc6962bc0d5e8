"""Plan a study's size."""

from contextlib import closing

from commonwhy.annotation.analysis.plans import Assumptions, Plan, plan_afresh, plan_from
from commonwhy.annotation.store.database import Database
from commonwhy.core.errors import UserError
from commonwhy.workflows.study.reporting import study_report


def make_plan(
    location: str | None,
    name: str | None,
    difference: float,
    criterion: str | None,
    given: Assumptions,
) -> Plan:
    """Without a study's name, no database is opened."""
    if name is None:
        if criterion:
            raise UserError("A criterion is one of a study's. Name the study too.")
        return plan_afresh(difference, given)
    with closing(Database(location)) as database:
        return plan_from(study_report(database, name, difference), criterion, given)
