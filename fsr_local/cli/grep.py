"""`fsr grep`."""

from pathlib import Path

import click

from fsr_local.errors import UsageError


@click.command()
@click.argument("pattern")
@click.argument("workspace", type=click.Path(path_type=Path))
@click.option("-i", "--ignore-case", is_flag=True, help="Match upper and lower case alike.")
@click.option("-F", "--fixed-strings", "fixed", is_flag=True, help="Take PATTERN as plain text.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line: path, line, text.")
def grep(pattern: str, workspace: Path, ignore_case: bool, fixed: bool, as_json: bool) -> None:
    """Find lines in a workspace's sources, notes and report.

    PATTERN is a regular expression in ripgrep's syntax. Prints path:line:text, and exits 1 if no line
    matches.
    """
    import json
    from contextlib import closing

    from fsr_local.cli.terminal import emit
    from fsr_local.workspace.index import FileIndex

    if not (workspace / ".fsr" / "format").is_file():
        raise UsageError(f"{workspace} is not a workspace. Give a folder that `fsr research` made.")
    found = False
    with closing(FileIndex(workspace)) as index:
        for line in index.grep(pattern, ignore_case=ignore_case, fixed=fixed):
            found = True
            if as_json:
                emit(json.dumps({"path": line.path, "line": line.number, "text": line.text}))
            else:
                emit(f"{line.path}:{line.number}:{line.text}")
    if not found:
        raise click.exceptions.Exit(1)
