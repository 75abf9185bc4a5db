"""The options that several commands share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from fsr_local.settings import Settings

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _model_names(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from fsr_local.llm.catalogue import LANGUAGE_MODELS

    return [model.name for model in LANGUAGE_MODELS if model.name.startswith(typed)]


WORKSPACE = click.argument("workspace", type=click.Path(path_type=Path, file_okay=False))
JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
EXCLUDE = click.option(
    "--exclude",
    multiple=True,
    metavar="PATTERN",
    help="Leave out what this .gitignore pattern names, from now on.",
)
PASSWORD = click.option(
    "--password", "passwords", multiple=True, metavar="TEXT", help="Try this on locked files. It is not kept."
)
SCHEDULER = click.option("--scheduler", default="", metavar="ADDRESS", help="Work on this Dask cluster.")
REVIEW = click.option("--review", is_flag=True, help="Show the plan for editing before the work starts.")
PROXY = click.option(
    "--proxy", metavar="URL", help="An HTTP or SOCKS proxy for the web. Tor: socks5://127.0.0.1:9050"
)
OFFLINE = click.option(
    "--offline/--online", default=None, help="Open no connection: use cached pages, and models on disk."
)
MODEL = click.option(
    "--model",
    envvar="FSR_MODEL",
    metavar="NAME|FILE|URL",
    shell_complete=_model_names,
    help="A catalogue name, a GGUF file, or servers as URL[#model], parted by commas.",
)
WEB = together(
    click.option(
        "--search",
        metavar="SERVICE",
        help="duckduckgo (the default), wikipedia, arxiv, your SearXNG's URL, or a .zim file.",
    ),
    click.option("--region", metavar="CODE", help="Search as from this country and language: de-de, us-en."),
    click.option("--since", type=click.Choice(["day", "week", "month", "year"]), help="Only pages this new."),
    click.option(
        "--allow-host", multiple=True, metavar="HOST", help="A private host whose pages may be fetched."
    ),
    PROXY,
    OFFLINE,
)
RESEARCH = together(
    click.option(
        "--docs",
        multiple=True,
        metavar="DIR",
        type=click.Path(readable=False),
        help="A folder of documents. May be repeated.",
    ),
    click.option("--web", is_flag=True, help="Use the web too. Without --docs it is always used."),
    click.option("--words", type=int, help="The report's length, from 100 to 20,000.  [default: 1500]"),
    click.option("--rounds", type=int, help="The most rounds of gathering, up to 50.  [default: 3]"),
    click.option(
        "--language", metavar="CODE", help="The report's language, if not the question's: de, ru, zh."
    ),
    MODEL,
    EXCLUDE,
    click.option("--site", multiple=True, metavar="HOST", help="Only pages on this site. May be repeated."),
    WEB,
)


def settings_from(options: dict[str, Any], question: str = "none yet") -> "Settings":
    """The options that were given, over the config file's."""
    from fsr_local.api.config import defaults
    from fsr_local.settings import Settings

    given = {name: list(value) if isinstance(value, tuple) else value for name, value in options.items()}
    given["exclude"] = excluded(given.get("exclude", ()))
    return Settings(question, **defaults()).updated(**{k: value for k, value in given.items() if value != []})


def excluded(given: Sequence[str]) -> list[str]:
    """A pattern on the command line adds to the config file's, so that it never lets a file back in."""
    from fsr_local.api.config import defaults

    return [*defaults().get("exclude", ()), *given]


def guarded(offline: bool | None) -> bool | None:
    """A workspace keeps its own settings, but a config file that says offline holds for it too."""
    from fsr_local.api.config import defaults

    return defaults().get("offline") or None if offline is None else offline
