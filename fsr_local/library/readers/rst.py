"""reStructuredText with Sphinx's directives, in one pass of regular expressions."""

import csv
import re
from functools import lru_cache
from textwrap import dedent

from fsr_local.library.readers import rst_tables
from fsr_local.library.readers.document import Document
from fsr_local.library.readers.rst_inline import shown
from fsr_local.library.readers.writing import fenced, heading, joined, plain, table, unwrapped
from fsr_local.text.sentences import one_line

_BULLET = r"(?:[-*+•]|(?:\d{1,3}|\#)[.)]|\(\d{1,3}\))[ ]+"
_FIELD = r":[^\s:`][^:`\n]*:(?=[ \n]|\Z)"
_RULE = r"[-=~^\"'`#*+_.:]"
_BLOCK = re.compile(
    rf"""(?:[ ]*+\n)*+(?P<indent>[ ]*+)(?:
     \.\.[ ]+(?P<name>[\w:-]+?)[ ]?::(?=\s|\Z)(?P<directive>.*)
    |\.\.[ ]+\[[^]\n]+\](?P<footnote>[ ])
    |(?P<comment>(?:\.\.|__)(?:[ ].*|$))
    |(?P<simple>=+(?:[ ]+=+)+[ ]*\n(?:.*\n){{1,2000}}?[ ]*=+(?:[ ]+=+)+[ ]*(?=\n[ ]*$|\Z))
    |(?P<grid>\+[-=][-=+]+[ ]*(?:\n[ ]*[+|].*)+)
    |(?:(?P<over>{_RULE}){{3,}}+[ ]*\n)?(?P<title>.++)\n(?P<under>{_RULE})(?P=under){{2,}}+[ ]*$
    |(?P<rule>{_RULE}{{4,}}+[ ]*$)
    |(?P<doctest>>>>.*(?:\n[ ]*+.+)*)
    |(?:(?P<bullet>{_BULLET})|(?P<field>{_FIELD})[ ]*|\|[ ])?
     (?P<prose>.*(?:(?<!::)\n[ ]*+(?!\.\.[ ]|\|[ ]|{_BULLET}|{_FIELD}).+)*))""",
    re.M | re.X,
)
_SUBSTITUTION = re.compile(r"\.\. \|([^|\n]+)\| +(\w+):: *(.*)")
_TARGET = re.compile(r"\.\. _([^:\n]+):")

_DROPPED = re.compile(
    r"toctree|index|contents|(?:literal|.*-)?include|raw|image|highlight|meta|role|default-.*|sectnum|title|"
    r"(?:section|module|code)author|tabularcolumns|cssclass|test(?:setup|cleanup)|program|c(?:pp)?:namespace.*|"
    r"kernel-(?:doc|render|feat|abi)|graphviz|audit-event.*|auto(?:summary|module)"
)
_CODE = re.compile(
    r"code(?:-block)?|sourcecode|doctest|test(?:code|output)|parsed-literal|productionlist|math"
)
_OBJECT = re.compile(
    r"(?:c|cpp|js|rst|http):.*|.*(?:function|method|option|command)|(?:auto)?(?:class|exception|data|attribute)|"
    r"decorator|property|type|envvar|opcode|describe|object|confval"
)
_IN_MODULE = ("function", "class", "exception", "data", "decorator")
_LEAD_INS = {
    "versionadded": "New in version {}",
    "versionchanged": "Changed in version {}",
    "versionremoved": "Removed in version {}",
    "deprecated": "Deprecated since version {}",
    "deprecated-removed": "Deprecated since version {}, to be removed in version {}",
    "availability": "Availability",
}


def read(text: str) -> Document:
    return _Reader(text.expandtabs()).read()


@lru_cache
def _deeper_than(indent: int) -> re.Pattern[str]:
    return re.compile(rf"(?:\n(?: {{{indent + 1}}}.*| *$))*+", re.M)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.parts: list[str] = []
        self.title = ""
        self.module = ""
        self.lead_in = ""
        self.styles: list[tuple[str | None, str]] = []
        self.section = (1, "")
        # The objects being described, outermost first: each one's indent and name.
        self.objects: list[tuple[int, str]] = []
        self.left_object = False
        self.targets = frozenset(name.lower() for name in _TARGET.findall(text))
        self.substitutions = {
            name: shown(value, {}, self.targets) if kind == "replace" else ""
            for name, kind, value in _SUBSTITUTION.findall(text)
        }

    def read(self) -> Document:
        while self.at < len(self.text) and (found := _BLOCK.match(self.text, self.at)):
            self.at = found.end()
            indent = len(found["indent"])
            while self.objects and self.objects[-1][0] >= indent:
                self.objects.pop()
                self.left_object = True
            match found.lastgroup:
                case "prose":
                    self._prose(found, indent)
                case "directive":
                    name = found["name"].lower().removeprefix("py:")
                    self._directive(name, found["directive"].strip(), indent)
                case "under":
                    self._section(found)
                case "comment":
                    self._body(indent)
                case "doctest":
                    self._add(fenced(dedent(found["indent"] + found["doctest"])))
                case "grid":
                    self._table(rst_tables.grid(found["grid"]))
                case "simple":
                    self._table(rst_tables.simple(found["indent"] + found["simple"]))
        self._add("")
        return Document(joined(self.parts), self.title)

    def _shown(self, text: str) -> str:
        return shown(unwrapped(text), self.substitutions, self.targets)

    def _body(self, indent: int) -> str:
        """Take the lines that follow, as long as they are indented deeper."""
        found = _deeper_than(indent).match(self.text, self.at)
        assert found
        self.at = found.end()
        return found[0]

    def _add(self, part: str) -> None:
        if self.lead_in:
            self.parts.append(self.lead_in.rstrip())
            self.lead_in = ""
        if self.left_object and part:
            # What follows an object's description is about its parent again, so that heading comes back.
            self.left_object = False
            self.parts.append(self._heading())
        self.parts.append(part)

    def _heading(self) -> str:
        level, title = self.section
        return heading(level + len(self.objects), self.objects[-1][1] if self.objects else title)

    def _section(self, found: re.Match[str]) -> None:
        self._add("")
        style = (found["over"], found["under"])
        if style not in self.styles:
            self.styles.append(style)
        self.section = (self.styles.index(style) + 1, self._shown(found["title"]))
        self.title = self.title or self.section[1]
        self.left_object = False
        self.parts.append(self._heading())

    def _prose(self, found: re.Match[str], indent: int) -> None:
        source, bullet, field = found["prose"].rstrip(), found["bullet"], found["field"]
        first, _, rest = source.partition("\n")
        opens_line = self.text.endswith("\n", 0, found.start("indent")) or not found.start()
        if opens_line and not (bullet or field) and rest.startswith(" " * (indent + 1)) and _is_term(first):
            source = f"{first}: {rest}"
        code = ""
        if source.endswith("::"):
            last = source.rpartition("\n")[2]
            code = self._body(len(last) - len(last.lstrip()) if rest else indent + len(bullet or ""))
            source = source[:-1] if source[-3:-2].strip() else source[:-2]
        if field and not source:
            self._add("")
            self.lead_in = f"- {field[1:]} "
        elif words := self._shown(source).strip():
            if not (field or bullet):
                words, self.lead_in = self.lead_in + words, ""
            if field:
                words = f"- {field[1:]} {words}"
            elif bullet:
                words = f"{bullet.strip('( ')} {words}" if bullet.strip("(.) ").isdigit() else f"- {words}"
            self._add(plain(words) if words[0] in "#`~|<" else words)
        if code:
            self._add(fenced(dedent(code)))

    def _table(self, cells: rst_tables.Cells) -> None:
        names, rows = cells
        rows = [
            [re.sub(r"\.\. [\w-]+::", "", cell) if "::" in cell else cell for cell in row] for row in rows
        ]
        self._add(table(list(map(self._shown, names)), (list(map(self._shown, row)) for row in rows)))

    def _directive(self, name: str, argument: str, indent: int) -> None:
        if name in ("module", "currentmodule"):
            self.module = "" if argument == "None" else argument
            self._body(indent)
        elif name in _LEAD_INS:
            self._lead_in(_LEAD_INS[name], argument, indent)
        elif _DROPPED.fullmatch(name):
            self._body(indent)
        elif _CODE.fullmatch(name):
            code = re.sub(rf"\A(?:\n +{_FIELD}.*)+", "", self._body(indent))
            self._add(fenced(dedent(code) if code.strip() or name != "math" else argument))
        elif name in ("list-table", "flat-table", "csv-table"):
            options, _, body = self._body(indent).partition("\n\n")
            self._add(plain(self._shown(argument)))
            if name == "csv-table":
                header = re.findall(r":header: *(.*)", options)[:1] or [""]
                names, *rows = csv.reader([*header, *map(str.strip, body.split("\n"))], skipinitialspace=True)
                self._table((names, rows))
            else:
                self._table(rst_tables.listed(body, bool(re.search(r":header-rows: *[1-9]", options))))
        elif _OBJECT.fullmatch(name):
            self._object(name, argument, indent)
        elif name.endswith(("figure", "only", "ifconfig", "container", "glossary", "table")):
            self._skip_options(indent)
        else:
            # Notes, warnings and unknown directives: the argument and the body are both prose.
            self.at = self.text.rfind(argument, 0, self.at)
            self._skip_options(indent)

    def _skip_options(self, indent: int) -> None:
        if found := re.compile(rf"(?:\n {{{indent + 1},}}{_FIELD}.*)+").match(self.text, self.at):
            self.at = found.end()

    def _lead_in(self, template: str, argument: str, indent: int) -> None:
        count = template.count("{}")
        words = argument.split(maxsplit=count)
        lead_in = template.format(*words[:count], "", "")
        start = self.at
        if not (self._body(indent).strip() or words[count:]):
            self._add(f"{lead_in}.")
            return
        self.lead_in = f"{lead_in}: "
        self.at = self.text.rfind(words[count], 0, start) if words[count:] else start

    def _object(self, kind: str, argument: str, indent: int) -> None:
        more = re.compile(rf"(?:\n {{{indent + 1},}}+(?!:).+)*").match(self.text, self.at)
        assert more
        self.at = more.end()
        self._skip_options(indent)
        signatures = [one_line(line) for line in (argument + more[0]).replace("\\\n", "").split("\n")]
        name = signatures[0].replace("\\", "")
        if not kind.endswith(("option", "describe", "object", "command")) and not kind.startswith("http:"):
            name = (re.findall(r"[\w.:-]+", re.split(r"\((?!\*)|\[|=", name)[0]) or [name])[-1]
            if self.objects and "." not in name and ":" not in kind:
                name = f"{self.objects[-1][1]}.{name}"
            elif self.module and "." not in name and kind.endswith(_IN_MODULE) and ":" not in kind:
                name = f"{self.module}.{name}"
        self._add("")
        self.objects.append((indent, name))
        self.left_object = False
        self.parts.append(self._heading())
        if "(" in argument or len(signatures) > 1:
            self.parts.append(fenced("\n".join(signatures).replace("\\", "")))


def _is_term(line: str) -> bool:
    """Whether a line above an indented one is the term of a definition, and not a sloppily wrapped line."""
    return len(line) < 50 and not line.endswith((":", ".", ","))
