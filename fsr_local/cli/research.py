"""The commands that run the agents."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from fsr_local.research import Result

Command = Callable[..., None]

_WORKSPACE = click.argument("workspace", type=click.Path(path_type=Path))
_ROUNDS = click.IntRange(1, 50)


def _running(command: Command) -> Command:
    for option in (
        click.option("--json", "as_json", is_flag=True, help="Print the result as JSON."),
        click.option("--offline", is_flag=True, help="Open no connection, not even to fetch a model."),
        click.option(
            "--model", envvar="FSR_MODEL", metavar="NAME|FILE", help="A catalogue name or a GGUF file."
        ),
    ):
        command = option(command)
    return command


def _asking(command: Command) -> Command:
    command = _running(command)
    for option in (
        click.option(
            "--password", "passwords", multiple=True, help="A password for locked files. It is not kept."
        ),
        click.option(
            "--exclude", multiple=True, metavar="PATTERN", help="Files to leave out, as in .gitignore."
        ),
        click.option(
            "--language", metavar="CODE", help="The report's language, if not the question's: de, ru, zh."
        ),
        click.option(
            "--workspace", type=click.Path(path_type=Path), help="Where to work. By default under FSR_HOME."
        ),
        click.option(
            "--rounds", type=_ROUNDS, default=3, show_default=True, help="The most rounds of gathering."
        ),
        click.option(
            "--words",
            type=click.IntRange(100, 20_000),
            default=1500,
            show_default=True,
            help="The report's length.",
        ),
        click.option("--docs", multiple=True, metavar="DIR", help="A folder of documents. May be repeated."),
        click.argument("question"),
    ):
        command = option(command)
    return command


@click.command()
@_asking
def research(**options: Any) -> None:
    """Research a question and write a cited report."""
    _start(write=True, **options)


@click.command()
@_asking
def gather(**options: Any) -> None:
    """Gather evidence into a workspace, without writing."""
    _start(write=False, **options)


@click.command()
@_WORKSPACE
@_running
def write(**options: Any) -> None:
    """Write the report from a workspace's notes."""
    _carry_on(gather=False, **options)


@click.command()
@_WORKSPACE
@click.option("--rounds", type=_ROUNDS, help="Gather on, up to this many rounds in all.")
@_running
def resume(**options: Any) -> None:
    """Carry on where a run stopped, or go deeper."""
    _carry_on(**options)


def _start(
    workspace: Path | None, write: bool, passwords: tuple[str, ...], as_json: bool, **asked: Any
) -> None:
    from fsr_local import research
    from fsr_local.cli.terminal import watching
    from fsr_local.workspace.files import Settings

    given: dict[str, Any] = {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in asked.items()
        if value is not None
    }
    with watching() as listener:
        result = research.research(
            Settings(**given), workspace, write=write, passwords=passwords, listener=listener
        )
    _show(result, as_json)


def _carry_on(workspace: Path, as_json: bool, **options: Any) -> None:
    from fsr_local import research
    from fsr_local.cli.terminal import watching

    with watching() as listener:
        result = research.resume(workspace, listener=listener, **options)
    _show(result, as_json)


def _show(result: "Result", as_json: bool) -> None:
    import json

    from fsr_local.cli.terminal import emit

    if as_json:
        emit(json.dumps(vars(result), default=str))
    elif result.report:
        checks = result.checks
        emit("\n" + "".join(f"- {takeaway}\n" for takeaway in result.takeaways))
        emit(
            f"{sum(checks.values())} sentences checked: {checks['passed']} passed, "
            f"{checks['rewritten']} rewritten, {checks['replaced']} replaced by a quotation."
        )
        emit(str(result.report))
    else:
        emit(f"{result.notes} notes from {result.sources} sources. `fsr write` makes the report.")
        emit(str(result.workspace))
