"""The commands that run the agents."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import fsr_local as fsr
from fsr_local.cli import options
from fsr_local.cli.terminal import emit, emit_json, paused, watching
from fsr_local.errors import CancelledError, UsageError

if TYPE_CHECKING:
    from fsr_local.api.research import Result

_ASKING = options.together(
    click.argument("question"),
    options.RESEARCH,
    click.option(
        "--workspace", type=click.Path(path_type=Path), help="Where to work. By default under FSR_HOME."
    ),
    options.PASSWORD,
    options.REVIEW,
    options.JSON,
)


@click.command()
@_ASKING
def research(**given: Any) -> None:
    """Research a question and write a cited report."""
    _start(write=True, **given)


@click.command()
@_ASKING
def gather(**given: Any) -> None:
    """Gather evidence into a workspace, without writing."""
    _start(write=False, **given)


@click.command()
@options.together(options.WORKSPACE, options.MODEL, options.OFFLINE, options.JSON)
def write(**given: Any) -> None:
    """Write the report from a workspace's notes."""
    _carry_on(gather=False, **given)


@click.command()
@options.WORKSPACE
@click.option("--rounds", type=int, help="Gather on, from new documents too, up to this many rounds in all.")
@options.together(options.MODEL, options.OFFLINE, options.PROXY, options.JSON)
def resume(proxy: str | None, **given: Any) -> None:
    """Carry on where a run stopped, or go deeper."""
    _carry_on(proxy=proxy or fsr.defaults().get("proxy"), **given)


@click.command()
@click.argument("file", type=click.Path(path_type=Path, dir_okay=False))
@click.option(
    "--out", type=click.Path(path_type=Path), help="The folder for the workspaces. By default under FSR_HOME."
)
@options.together(options.RESEARCH, options.SCHEDULER, options.JSON)
def batch(file: Path, out: Path | None, scheduler: str, as_json: bool, **given: Any) -> None:
    """Research each question of a file, one a line.

    Run it again to finish what is left. Exits 1 if any question got no report.
    """
    from fsr_local.api.batch import read_questions

    questions, failed = read_questions(file, options.settings_from(given)), False
    with watching() as listener:
        for outcome in fsr.batch(questions, out, scheduler=scheduler, listener=listener):
            failed |= bool(outcome.error)
            if as_json:
                emit_json(outcome)
            else:
                emit(str(outcome.report or f"No report on “{outcome.question}”: {outcome.error}"))
    if failed:
        raise SystemExit(1)


def _start(
    question: str,
    workspace: Path | None,
    write: bool,
    passwords: tuple[str, ...],
    review: bool,
    as_json: bool,
    **given: Any,
) -> None:
    settings = options.settings_from(given, question)
    if review and not sys.stdin.isatty():
        raise UsageError("--review needs a terminal. Use `fsr serve`, or edit todos.md and run `fsr resume`.")
    with watching() as listener:
        result = fsr.research(
            settings,
            workspace,
            write=write,
            passwords=passwords,
            review=_review if review else None,
            listener=listener,
        )
    _show(result, as_json)


def _review(plan: Path) -> None:
    with paused():
        while True:
            emit(
                f"\n{plan.read_text(encoding='utf-8-sig', errors='replace')}\nThis plan is in {plan}",
                err=True,
            )
            choices = click.Choice(["start", "edit", "stop"])
            answer = click.prompt("What next?", type=choices, default="start", err=True)
            if answer == "start":
                return
            if answer == "stop":
                raise CancelledError(f"Stopped. Edit the plan, then run: fsr resume {plan.parent}")
            click.edit(filename=str(plan))


def _carry_on(workspace: Path, offline: bool | None, as_json: bool, **given: Any) -> None:
    with watching() as listener:
        result = fsr.resume(workspace, offline=options.guarded(offline), listener=listener, **given)
    _show(result, as_json)


def _show(result: "Result", as_json: bool) -> None:
    if as_json:
        emit_json(result)
        return
    if result.unread:
        emit(f"{len(result.unread)} pages could not be read; network.md in the workspace names them.")
    if result.report:
        checks = result.checks
        emit("\n" + "".join(f"- {takeaway}\n" for takeaway in result.takeaways))
        emit(
            f"{sum(checks.values())} sentences checked: {checks['passed']} passed, "
            f"{checks['rewritten']} rewritten, {checks['replaced']} replaced by a quotation."
        )
        emit(f"{result.page}\n{result.report}")
    else:
        emit(f"{result.notes} notes from {result.sources} sources. `fsr write` makes the report.")
        emit(str(result.workspace))
