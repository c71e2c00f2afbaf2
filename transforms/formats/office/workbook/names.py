"""New names for sheets, ranges, tables and columns. Formulas refer to them, so they must agree."""

import re
from collections.abc import Iterable

from .....schemas.spans import apply_edits
from ...base import Editor

_LONGEST_SHEET_NAME = 31
_SLUG_END = re.compile(r"(?<=[A-Z]_[0-9a-f]{8})[0-9a-f]+")
_RUN_TOGETHER = re.compile(r"[\w\]]\[|]\w")


def legal_name(name: str) -> str:
    """A legal name for a sheet. A token that is cut to eight digits can still be revealed."""
    name = re.sub(r"[:*?/\\\x00-\x1f]|^'|'$", "_", _unbracketed(name))
    if len(name) > _LONGEST_SHEET_NAME:
        name = _SLUG_END.sub("", name)[:_LONGEST_SHEET_NAME].rstrip("' ")
    return name or "_"


def _unbracketed(name: str) -> str:
    return name.replace("[", "").replace("]", "")


def numbered(name: str, number: int) -> str:
    return f"{name[: _LONGEST_SHEET_NAME - 1 - len(str(number))]}~{number}"


class Names:
    """Remembers each renaming by lower-case name, since Excel ignores case in names."""

    def __init__(self, editor: Editor, sheets: dict[str, str], defined: Iterable[str]) -> None:
        """`sheets` maps each sheet's name to its full name, from before any shortening."""
        self._editor = editor
        self._sheets: dict[str, str] = {}
        self._defined: dict[str, str] = {}
        self._headers: dict[str, str] = {}
        self.full_names: dict[int, str] = {}
        """The new names that `reveal` could not read from the legal ones, by sheet index."""
        wanted = {name: self._title(full) for name, full in sheets.items()}
        taken = {name.lower() for name, new in wanted.items() if new == name}
        for index, (name, full) in enumerate(wanted.items()):
            new = name if full == name else legal_name(full)
            if full != name and new.lower() in taken:
                new = numbered(new, index + 1)
            if new != _unbracketed(full) or _RUN_TOGETHER.search(full):
                self.full_names[index] = full
            taken.add(new.lower())
            self._sheets[name.lower()] = new
        self._own_sheets = set(self._sheets)
        for name in defined:
            self.defined(name)
        self._own_defined = set(self._defined)

    def bare(self, name: str) -> str:
        return apply_edits(name, self._editor.edit_name(name, brackets=False))

    def _title(self, name: str) -> str:
        """Scans it as prose too, since only the model finds a person's or customer's name."""
        editor = self._editor
        edits = editor.edit_name(name) or editor.edit(editor.field(("#sheet",), {}), name)
        return apply_edits(name, edits)

    def has_sheet(self, name: str) -> bool:
        return name.lower() in self._own_sheets

    def is_defined(self, name: str) -> bool:
        return name.lower() in self._own_defined

    def sheet(self, name: str) -> str:
        """The new name of a sheet of this workbook or of a linked one."""
        if name.lower() not in self._sheets:
            new = self._title(name)
            self._sheets[name.lower()] = name if new == name else legal_name(new)
        return _keeping_case(name, self._sheets[name.lower()])

    def defined(self, name: str) -> str:
        if name.lower() not in self._defined:
            new = name if re.fullmatch(r"_xl[a-z]+\.[A-Za-z_]+", name) else self.bare(name)
            if new != name:
                new = re.sub(r"[^\w.\\]|^(?=[\d.])", "_", new)
                if new.lower() in map(str.lower, self._defined.values()):
                    new += f"_{len(self._defined)}"
            self._defined[name.lower()] = new
        return _keeping_case(name, self._defined[name.lower()])

    def header(self, name: str) -> str:
        if name not in self._headers:
            self._headers[name] = apply_edits(name, self._editor.edit_name(name))
        return self._headers[name]


def _keeping_case(name: str, new: str) -> str:
    return name if new.lower() == name.lower() else new
