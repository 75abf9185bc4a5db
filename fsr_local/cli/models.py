"""The commands that look after this machine's set-up."""

import click

import fsr_local as fsr
from fsr_local.cli import options
from fsr_local.cli.terminal import emit, emit_json, watching


@click.group()
def models() -> None:
    """List, download and delete models."""


@models.command("list")
@options.JSON
def list_models(as_json: bool) -> None:
    """Show the models that fsr knows, and which are on disk."""
    listed = fsr.list_models()
    width = max(len(model.name) for model in listed)
    for model in listed:
        line = f"{model.name:{width}}  {model.bytes // 10**6:5,} MB  {model.state:7}  {model.note}"
        emit_json(model) if as_json else emit(line)


@models.command("pull")
@click.argument("names", nargs=-1)
def pull_models(names: tuple[str, ...]) -> None:
    """Download models and print their paths. Without a name, get the one that suits this machine.

    A language model brings the small English models with it. An interrupted download resumes.
    """
    with watching() as listener:
        paths = [fsr.pull_model(name, listener=listener) for name in _known(names) or [""]]
    for path in paths:
        emit(str(path))


@models.command("remove")
@click.argument("names", nargs=-1, required=True)
def remove_models(names: tuple[str, ...]) -> None:
    """Delete models, and unfinished downloads of them."""
    for name in _known(names):
        with watching() as listener:
            removed = fsr.remove_model(name, listener=listener)
        emit(f"Removed {name}." if removed else f"{name} is not on disk.")


@click.command()
@click.option("--offline", is_flag=True, help="Is everything on disk that a run without a network needs?")
@options.together(options.MODEL, options.JSON)
def doctor(offline: bool, model: str | None, as_json: bool) -> None:
    """Check the machine, models and extras, and time the model. Exits 1 on a fault."""
    found = fsr.doctor(offline=offline, model=model)
    for each in found:
        remedy = f"\n{'':23}{each.remedy}" if each.remedy else ""
        emit_json(each) if as_json else emit(f"{each.state:6}{each.subject:17}{each.found}{remedy}")
    if any(each.state == "fault" for each in found):
        raise SystemExit(1)
    if offline and not as_json:
        emit("Everything that a run needs is on disk.")


def _known(names: tuple[str, ...]) -> list[str]:
    """A mistyped name is refused before the others are acted on."""
    from fsr_local.llm.catalogue import find

    return [find(name).name for name in names]
