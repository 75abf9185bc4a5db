"""The `fsr` command."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from fsr_local.cli.terminal import emit
from fsr_local.errors import FsrError, explained

# Each command's module, in the order of the help page. Only the one that is called gets imported.
_MODULES = {
    "research": "research",
    "gather": "research",
    "write": "research",
    "resume": "research",
    "status": "workspace",
    "verify": "workspace",
    "ask": "workspace",
    "export": "workspace",
    "grep": "workspace",
    "batch": "research",
    "index": "library",
    "search": "library",
    "cache": "library",
    "library": "library",
    "models": "models",
    "doctor": "models",
    "serve": "servers",
    "mcp": "servers",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{_MODULES[cmd_name]}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FsrError as error:
            message, code = str(error), error.exit_code
        except BrokenPipeError:
            raise
        except OSError as error:
            message, code = explained(error), 1
        except (KeyboardInterrupt, click.Abort):
            message, code = "Interrupted. Finished work is kept.", 130
        emit(message, err=True)
        raise click.exceptions.Exit(code)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fsr-local")
def main() -> None:
    """Deep research on your own laptop, with every sentence checked against its source."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
