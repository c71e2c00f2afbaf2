"""The tokenizer by which rows are cut and counted. The driver leaves it in the workspace."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...schemas.errors import UsageError
from ..detect.ner.models import FOLDER_VARIABLE
from ..io.workspace import Workspace

FILE = "tokenizer.json"


def find(name: str) -> Path:
    """A file, a folder or a Hugging Face name. Only one that is not on disk is downloaded."""
    name = "openai-community/gpt2" if name == "gpt2" else name
    fetched = os.environ.get(FOLDER_VARIABLE)
    for file in (Path(name), Path(name, FILE), Path(fetched or name, name, FILE)):
        if file.is_file():
            return file
    import huggingface_hub as hub

    try:
        if isinstance(cached := hub.try_to_load_from_cache(name, FILE), str):
            return Path(cached)
        return Path(hub.hf_hub_download(name, FILE, local_files_only=bool(fetched)))
    except Exception as error:
        raise UsageError(
            f"The tokenizer {name} is not on this machine and could not be downloaded "
            f"({type(error).__name__}). Get it with `scanveil fetch --tokenizer NAME`, or give "
            f"the path of a {FILE} as `tokenizer`."
        ) from None


def read(name: str) -> str:
    try:
        _parsed(definition := find(name).read_text("utf-8"))
    except UsageError:
        raise
    except Exception:
        raise UsageError(f"The tokenizer {name} is no {FILE} of Hugging Face's.") from None
    return definition


def _parsed(definition: str) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(definition)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


@lru_cache(maxsize=1)
def loaded(space: Workspace, name: str) -> Any:
    """`name` is that of its definition in the workspace."""
    return _parsed(space.load(name))
