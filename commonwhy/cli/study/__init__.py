"""`commonwhy study`."""

import typer

from commonwhy.cli.study import add, create, importing, manage, raters, reports, rulings

app = typer.Typer(no_args_is_help=True, help="Make, run, report and export evaluation studies.")
for command in (
    create.create,
    add.add,
    manage.list_,
    reports.report,
    reports.export,
    reports.plan,
    importing.import_,
    manage.close,
    manage.reopen,
    manage.delete,
    raters.participants,
    raters.exclude,
    raters.include,
    raters.reservations,
    raters.release,
    raters.practice,
    rulings.disputes,
    rulings.rule,
    raters.judge,
    raters.remove_model,
):
    app.command(command.__name__.rstrip("_").replace("_", "-"))(command)
