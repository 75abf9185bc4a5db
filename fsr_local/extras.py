"""The optional parts of fsr, and how to get each."""

from importlib.util import find_spec

from fsr_local.errors import FsrError

EXTRAS = {
    "export": ("PDF and DOCX exports", ("typst", "docx")),
    "ocr": ("Reading scans", ("rapidocr",)),
    "kiwix": ("Kiwix files", ("libzim",)),
    "mcp": ("The MCP server", ("mcp",)),
    "cluster": ("Dask clusters", ("distributed",)),
}


def is_installed(extra: str) -> bool:
    return all(map(find_spec, EXTRAS[extra][1]))


def remedy(extra: str) -> str:
    return f'In fsr\'s checkout, run: python -m pip install ".[{extra}]"'


def require(extra: str) -> None:
    if not is_installed(extra):
        raise FsrError(f"{EXTRAS[extra][0]}: the extra “{extra}” is not installed. {remedy(extra)}")
