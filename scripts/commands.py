"""Print docs/commands.md from the commands' own help."""

from collections.abc import Iterator

import click

from fsr_local.cli import main


def pages(command: click.Command, name: str, parent: click.Context | None = None) -> Iterator[str]:
    context = click.Context(command, parent, name, terminal_width=110, help_option_names=[])
    if not isinstance(command, click.Group):
        yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
        return
    for each in command.list_commands(context):
        yield from pages(command.get_command(context, each), each, context)


def reference() -> str:
    head = "# Commands\n\n<!-- Made by: python scripts/commands.py > docs/commands.md -->\n"
    codes = "Exit codes: 0 done, 1 failed, 2 wrong usage, 3 no evidence found, 130 interrupted.\n"
    return "\n".join([head, codes, *pages(main, "fsr")])


if __name__ == "__main__":
    print(reference(), end="")
