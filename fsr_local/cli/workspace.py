"""The commands that look at a workspace."""

from pathlib import Path

import click

import fsr_local as fsr
from fsr_local.cli import options
from fsr_local.cli.terminal import emit, emit_json, watching


@click.command()
@options.together(options.WORKSPACE, options.JSON)
def status(workspace: Path, as_json: bool) -> None:
    """Show how far a workspace has come."""
    state = fsr.status(workspace)
    if as_json:
        emit_json(state._asdict())
        return
    emit(state.question)
    emit(f"Rounds:    {state.rounds_done} of at most {state.rounds}")
    emit(f"Todos:     {state.todos_done} of {state.todos} complete")
    emit(f"Evidence:  {state.notes} notes from {state.sources} sources")
    emit(f"Sections:  {state.sections_done} of {state.sections} written")
    emit(f"Report:    {state.report or 'not finished; `fsr resume` carries on'}")


@click.command()
@options.together(options.WORKSPACE, options.JSON)
def verify(workspace: Path, as_json: bool) -> None:
    """Check every sentence of a report against its sources. Exits 1 if one fails."""
    findings = fsr.verify(workspace)
    failed = [finding for finding in findings if finding.problem]
    if as_json:
        for finding in findings:
            emit_json(finding)
    else:
        for finding in failed:
            emit(f"report.md:{finding.line}: {finding.problem}: {finding.sentence}")
        emit(f"{len(findings) - len(failed)} of {len(findings)} sentences hold.")
    if failed or not findings:
        raise SystemExit(1)


@click.command()
@options.together(options.WORKSPACE, click.argument("question"), options.MODEL, options.OFFLINE, options.JSON)
def ask(workspace: Path, question: str, model: str | None, offline: bool | None, as_json: bool) -> None:
    """Give a short, cited answer from a workspace's sources. Exits 3 if they hold none."""
    with watching() as listener:
        answer = fsr.ask(
            workspace, question, model=model, offline=options.guarded(offline), listener=listener
        )
    if as_json:
        claims = [claim for part in answer.paper.parts for claim in part.claims]
        emit_json({"text": answer.text, "claims": claims, "references": answer.paper.references})
    else:
        emit(answer.text)


@click.command()
@options.WORKSPACE
@click.option(
    "--to", required=True, type=click.Choice(["html", "pdf", "docx", "bib", "json"]), help="The format."
)
@click.option(
    "--output", type=click.Path(path_type=Path), help="The file. By default under the workspace's exports/."
)
def export(workspace: Path, to: str, output: Path | None) -> None:
    """Write the report in a form that can be passed on."""
    emit(str(fsr.export(workspace, to, output)))


@click.command()
@click.argument("pattern")
@options.WORKSPACE
@click.option("-i", "--ignore-case", is_flag=True, help="Match upper and lower case alike.")
@click.option("-F", "--fixed-strings", "fixed", is_flag=True, help="Take PATTERN as plain text.")
@options.JSON
def grep(pattern: str, workspace: Path, ignore_case: bool, fixed: bool, as_json: bool) -> None:
    """Find lines in a workspace's sources, notes and report.

    PATTERN is a regular expression in ripgrep's syntax. Prints path:line:text, and exits 1 if no line
    matches.
    """
    found = False
    for line in fsr.grep(pattern, workspace, ignore_case=ignore_case, fixed=fixed):
        found = True
        if as_json:
            emit_json({"path": line.path, "line": line.number, "text": line.text})
        else:
            emit(f"{line.path}:{line.number}:{line.text}")
    if not found:
        raise SystemExit(1)
