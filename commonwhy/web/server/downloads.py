"""Exports and batch results, on routes of their own because Gradio's file cache is public."""

import logging
import mimetypes
from collections.abc import Callable

from fastapi import APIRouter, HTTPException, Request
from starlette.responses import FileResponse, Response

from commonwhy.core.errors import UserError, first_line
from commonwhy.web.server.refusals import refusal
from commonwhy.web.server.site import Site
from commonwhy.workflows.study.child_process import ChildKilledError

_log = logging.getLogger(__name__)


def download_routes(site: Site) -> APIRouter:
    router = APIRouter()

    @router.get("/download/{file_name}")
    def download(request: Request, file_name: str, study: str) -> Response:
        if not request.state.visitor.is_one_of("researcher"):
            raise HTTPException(403)
        # Imported here, with pandas and SciPy, so that the server starts sooner.
        from commonwhy.workflows.study.exporting import export_one

        return _attachment(request, file_name, lambda: site.in_child(export_one, study, file_name))

    @router.get("/download/shown/cases.csv")
    def download_cases(request: Request, study: str, moment: str = "") -> Response:
        if not request.state.visitor.is_one_of("researcher"):
            raise HTTPException(403)
        from commonwhy.web.shown_cases import cases_csv

        fields = request.query_params
        return _attachment(request, "cases.csv", lambda: cases_csv(site, study, moment, fields))

    @router.get("/download/batch/{key}/{file_name}")
    def download_batch(request: Request, key: str, file_name: str) -> Response:
        if not request.state.visitor.is_one_of("researcher"):
            raise HTTPException(403)
        from commonwhy.workflows.batch.kept import result_path

        path = result_path(key)
        if not (path and path.is_file()):
            return refusal(request, 404, "These results are no longer kept. Run the file again.")
        return FileResponse(path, filename=file_name)

    return router


def _attachment(request: Request, file_name: str, make: Callable[[], bytes]) -> Response:
    try:
        content = make()
    except ChildKilledError as error:
        return refusal(request, 503, str(error))
    except UserError as error:
        return refusal(request, 404, str(error))
    except Exception as error:
        _log.exception("An export failed.")
        return refusal(
            request, 500, f"The export failed: {first_line(error)}. The study is unchanged."
        )
    # The name is one of the export's own by now, so it needs no quoting.
    disposition = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    return Response(content, 200, disposition, mimetypes.guess_type(file_name)[0])
