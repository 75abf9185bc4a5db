"""`fsr models`."""

import json

import click

from fsr_local.cli.terminal import emit, watching


@click.group()
def models() -> None:
    """List, download and delete models."""


@models.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def list_models(as_json: bool) -> None:
    """Show the models that fsr knows, and which are on disk."""
    from fsr_local.llm.catalogue import MB, MODELS
    from fsr_local.llm.pull import partly_fetched

    width = max(map(len, MODELS))
    for model in MODELS.values():
        state = "on disk" if model.on_disk else "partial" if partly_fetched(model) else "absent"
        if as_json:
            facts = {"name": model.name, "bytes": model.size, "state": state, "note": model.note}
            emit(json.dumps({**facts, "path": str(model.path)}))
        else:
            emit(f"{model.name:{width}}  {model.size // MB:5,} MB  {state:7}  {model.note}")


@models.command("pull")
@click.argument("names", nargs=-1)
def pull_models(names: tuple[str, ...]) -> None:
    """Download models and print their paths. Without a name, get the one that suits this machine.

    A language model brings the small English models with it. An interrupted download resumes.
    """
    from fsr_local.llm import catalogue, choice, pull

    wanted = [catalogue.find(name) for name in names]
    with watching() as listener:
        paths = [pull.pull(model.name, listener) for model in wanted]
        paths = paths or [choice.obtain(None, language="en", offline=False, listener=listener).path]
    for path in paths:
        emit(str(path))


@models.command("remove")
@click.argument("names", nargs=-1, required=True)
def remove_models(names: tuple[str, ...]) -> None:
    """Delete models, and unfinished downloads of them."""
    from fsr_local.llm import catalogue, pull

    for model in [catalogue.find(name) for name in names]:
        with watching() as listener:
            removed = pull.remove(model.name, listener)
        emit(f"Removed {model.name}." if removed else f"{model.name} is not on disk.")
