"""Reads a YAML or JSON settings file, with errors that point at the line."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import webencodings
import yaml
from pydantic import TypeAdapter, ValidationError

from .errors import UsageError

T = TypeVar("T")

# The base loaders read every scalar as text, so a column named `no` or `80` keeps its name.
_LOADER: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Document:
    """A parsed file that remembers where each of its values stood."""

    def __init__(self, path: Path) -> None:
        self._path = path
        text = read_text(path)
        is_json = path.suffix.lower() == ".json"
        self._root = None
        try:
            self.data: Any = json.loads(text) if is_json else yaml.load(text, _LOADER)
            # JSON may be indented with tabs, which YAML forbids.
            self._root = yaml.compose(text.replace("\t", " ") if is_json else text, _LOADER)
        except json.JSONDecodeError as error:
            raise self._error(error.lineno, f"not valid JSON ({error.msg})") from None
        except yaml.YAMLError as error:
            if not is_json:
                mark = getattr(error, "problem_mark", None)
                problem = "not valid YAML. Check the indentation, and quote text that starts with *"
                raise self._error(mark.line + 1 if mark else 1, problem) from None
        self._refuse_repeated_keys(self._root)

    def parse(self, shape: type[T], key: str | None = None) -> T:
        """The whole document, or what it has under `key`."""
        try:
            return TypeAdapter(shape).validate_python(self.data[key] if key else self.data)
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            problem = first["msg"].removeprefix("Value error, ")
            if first["type"] == "extra_forbidden":
                problem = "unknown setting"
            elif first["type"] == "missing":
                problem = f"`{first['loc'][-1]}` is missing"
            steps = (key, *first["loc"]) if key else first["loc"]
            raise self._error(self._line_of(steps), problem) from None

    def error_at(self, key: str, problem: str) -> UsageError:
        return self._error(self._line_of([key]), problem)

    def _error(self, line: int, problem: str) -> UsageError:
        return UsageError(f"{self._path}, line {line}: {problem}.")

    def _line_of(self, steps: Iterable[str | int]) -> int:
        node, line = self._root, 1
        for step in steps:
            if isinstance(node, yaml.MappingNode):
                for key, value in node.value:
                    if key.value == step:
                        node, line = value, key.start_mark.line + 1
                        break
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
                node = node.value[step]
                line = node.start_mark.line + 1
        return line

    def _refuse_repeated_keys(self, node: yaml.Node | None) -> None:
        """Parsers let the last one win, which could turn a `drop` into a `keep` unseen."""
        if isinstance(node, yaml.SequenceNode):
            for item in node.value:
                self._refuse_repeated_keys(item)
        elif isinstance(node, yaml.MappingNode):
            seen: set[str] = set()
            for key, value in node.value:
                if key.value in seen:
                    raise self._error(key.start_mark.line + 1, "this key is given twice")
                seen.add(key.value)
                self._refuse_repeated_keys(value)


def read_text(path: Path) -> str:
    """A small file's text, in UTF-8 or as Windows editors save it."""
    try:
        return webencodings.decode(path.read_bytes(), "utf-8", errors="strict")[0]
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: not valid UTF-8. Save it as UTF-8.") from None
