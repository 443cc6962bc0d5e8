"""The cases that Results pages show. They are kept, so that a filter need not read the study."""

import io
import secrets
import threading
from collections.abc import Mapping

from pydantic import ValidationError

from commonwhy.annotation.analysis.cases import Cases
from commonwhy.annotation.report.cases import CaseQuery, page_of_cases
from commonwhy.annotation.report.tables.cases import chosen_cases
from commonwhy.core.errors import UserError
from commonwhy.core.validation import first_fault
from commonwhy.files.writing import CSV_ENCODING, write_rows
from commonwhy.web.rendering import notice, render
from commonwhy.web.server.site import Site
from commonwhy.workflows.study.reporting import study_cases

_MOST_KEPT = 3
# By database, study and moment, oldest first.
_kept: dict[tuple[str, str, str], Cases] = {}
_keeping = threading.Lock()


def keep_cases(site: Site, study: str, cases: Cases, moment: str = "") -> str:
    """Return the moment by which a page asks for them."""
    moment = moment or secrets.token_hex(8)
    with _keeping:
        _kept[site.database.location, study, moment] = cases
        while len(_kept) > _MOST_KEPT:
            del _kept[next(iter(_kept))]
    return moment


def cases_html(site: Site, study: str, moment: str, fields: Mapping[str, object]) -> str:
    try:
        cases, query = _cases_at(site, study, moment), _read_query(fields)
        found = page_of_cases(cases, query)
    except UserError as error:
        return notice(error)
    download = {"study": study, "moment": moment, **query.model_dump(exclude_defaults=True)}
    return render("cases.html", cases=cases, query=query, found=found, download=download)


def cases_csv(site: Site, study: str, moment: str, fields: Mapping[str, object]) -> bytes:
    table, text = chosen_cases(_cases_at(site, study, moment), _read_query(fields)), io.StringIO()
    write_rows(text, list(table.columns), table.itertuples(index=False))
    return text.getvalue().encode(CSV_ENCODING)


def _read_query(fields: Mapping[str, object]) -> CaseQuery:
    try:
        return CaseQuery.model_validate(dict(fields))
    except ValidationError as error:
        raise UserError(f"The cases can't be filtered so. {first_fault(error)}.") from error


def _cases_at(site: Site, study: str, moment: str) -> Cases:
    """Those that are no longer kept, as after a restart, are read afresh."""
    if not (cases := _kept.get((site.database.location, study, moment))):
        cases = site.in_child(study_cases, study)
        keep_cases(site, study, cases, moment)
    return cases
