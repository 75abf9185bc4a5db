"""The commands that look at a workspace."""

from pathlib import Path

import click

_WORKSPACE = click.argument("workspace", type=click.Path(path_type=Path))
_JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")


@click.command()
@_WORKSPACE
@_JSON
def status(workspace: Path, as_json: bool) -> None:
    """Show how far a workspace has come."""
    import json

    from fsr_local.cli.terminal import emit
    from fsr_local.workspace.status import status_of

    state = status_of(workspace)
    if as_json:
        emit(json.dumps(state._asdict(), default=str))
        return
    emit(state.question)
    emit(f"Rounds:    {state.rounds_done} of at most {state.rounds}")
    emit(f"Todos:     {state.todos_done} of {state.todos} complete")
    emit(f"Evidence:  {state.notes} notes from {state.sources} sources")
    emit(f"Sections:  {state.sections_done} of {state.sections} written")
    emit(f"Report:    {state.report or 'not finished; `fsr resume` carries on'}")


@click.command()
@_WORKSPACE
@_JSON
def verify(workspace: Path, as_json: bool) -> None:
    """Check every sentence of a report against its sources."""
    import json

    from fsr_local import research
    from fsr_local.cli.terminal import emit

    findings = research.verify(workspace)
    failed = [finding for finding in findings if finding.problem]
    if as_json:
        for finding in findings:
            emit(json.dumps(vars(finding)))
    else:
        for finding in failed:
            emit(f"report.md:{finding.line}: {finding.problem}: {finding.sentence}")
        emit(f"{len(findings) - len(failed)} of {len(findings)} sentences hold.")
    if failed or not findings:
        raise SystemExit(1)
