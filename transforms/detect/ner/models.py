"""Finds a model on disk and reads its labels, without importing torch."""

import contextlib
import hashlib
import json
import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ....schemas.errors import UsageError

FOLDER_VARIABLE = "SCANVEIL_MODELS"
PROPER_NOUNS = frozenset({"PERSON", "ORGANIZATION", "LOCATION"})

_TYPES = {
    # CoNLL's and OntoNotes' labels: dslim's models, Davlan/xlm-roberta-base-ner-hrl.
    "PER": "PERSON", "PERS": "PERSON", "ORG": "ORGANIZATION", "LOC": "LOCATION", "GPE": "LOCATION",
    "FAC": "LOCATION", "PESSOA": "PERSON", "ORGANIZACAO": "ORGANIZATION", "LOCAL": "LOCATION",
    # attack-vector/SecureModernBERT-NER. Its other labels are the catalogue's own.
    "DOMAIN": "HOSTNAME", "EMAIL": "EMAIL_ADDRESS", "IPV4": "IP_ADDRESS", "IPV6": "IP_ADDRESS",
    "CVE": "CVE_ID", "MD5": "HASH", "SHA1": "HASH", "SHA256": "HASH", "FILEPATH": "FILE_PATH",
    "REGISTRY_KEYS": "REGISTRY_KEY",
}  # fmt: skip
_NOT_IDENTIFIERS = re.compile(
    r"O|MISC|DATE|TIME|TEMPO|MONEY|VALOR|PERCENT|QUANTITY|ORDINAL|CARDINAL|LANGUAGE|LAW|NORP"
    r"|EVENT|WORK_OF_ART|LABEL_\d+"
)
_SETTINGS_FILES = ["*.json", "*.txt", "*.model", "*.jinja"]
_WEIGHTS = ("*.safetensors", "pytorch_model*.bin")
_SAMPLED_BYTES = 1 << 20
_ADVICE = (
    "Run `scanveil fetch` on a connected machine and bring its folder, "
    "or use --strategy regex, which misses most names of people."
)


@dataclass(frozen=True)
class Model:
    folder: Path
    fingerprint: str
    types: tuple[str | None, ...]
    """The entity type of each of the model's labels."""

    @property
    def finds_only_names(self) -> bool:
        """Whether text without a possible proper noun can be kept from it."""
        return set(self.types) <= {None, *PROPER_NOUNS}


def type_of_model_label(label: str) -> str | None:
    """A label that is not known to be harmless becomes a type of its own."""
    name = re.sub(r"[^A-Z0-9]+", "_", re.sub(r"^[BIESLU]-", "", label).upper()).strip("_")
    if not name[:1].isalpha() or _NOT_IDENTIFIERS.fullmatch(name):
        return None
    return _TYPES.get(name, name[:64])


@cache
def locate(name: str) -> Model:
    """A folder, or a Hugging Face name. Only a model that is not on disk yet is downloaded."""
    folder = on_disk(name) or _download(name, _ADVICE)
    try:
        config = (folder / "config.json").read_bytes()
        labels = json.loads(config).get("id2label", {})
        types = tuple(type_of_model_label(labels[n]) for n in sorted(labels, key=int))
    except (OSError, ValueError):
        raise UsageError(f"The model {name} has no readable config.json.") from None
    if not any(types):
        raise UsageError(f"{name} has no entity labels. Give a token-classification model.")
    if not (weights := _weights(folder)):
        raise UsageError(f"The model {name} has neither safetensors nor PyTorch weights.")
    digest = hashlib.sha256(config)
    for path in weights:
        with path.open("rb") as file:
            digest.update(file.read(_SAMPLED_BYTES))
            size = file.seek(0, 2)
            for start in (size // 2, max(size - _SAMPLED_BYTES, 0)):
                file.seek(start)
                digest.update(file.read(_SAMPLED_BYTES))
    return Model(folder, digest.hexdigest()[:16], types)


def fetch(name: str, advice: str) -> Path:
    """The folder of a model of any kind. `advice` says what to do if it cannot be had."""
    folder = on_disk(name) or _download(name, advice)
    if not _weights(folder):
        raise UsageError(f"The model {name} has neither safetensors nor PyTorch weights. {advice}")
    return folder


def _weights(folder: Path) -> list[Path]:
    """Empty if a part is missing, as after a download that was cut short."""
    files = next(filter(None, (sorted(folder.glob(pattern)) for pattern in _WEIGHTS)), [])
    parts = (re.search(r"-of-(\d+)\.", file.name) for file in files)
    return [] if any(part and int(part[1]) > len(files) for part in parts) else files


def on_disk(name: str) -> Path | None:
    """A folder itself, or the model of that name in `SCANVEIL_MODELS` or Hugging Face's cache."""
    if Path(name).is_dir():
        return Path(name)
    if (fetched := os.environ.get(FOLDER_VARIABLE)) and _weights(Path(fetched, name)):
        return Path(fetched, name)
    import huggingface_hub as hub

    with contextlib.suppress(ValueError):
        cached = hub.try_to_load_from_cache(name, "config.json")
        if isinstance(cached, str) and _weights(Path(cached).parent):
            return Path(cached).parent
    return None


def _download(name: str, advice: str) -> Path:
    if fetched := os.environ.get(FOLDER_VARIABLE):
        raise UsageError(
            f"The model {name} is not in {fetched}, and with {FOLDER_VARIABLE} set nothing is "
            f"downloaded. {advice}"
        )
    import huggingface_hub as hub

    try:
        # The weights come last, so that a folder which has them is whole.
        for patterns in (_SETTINGS_FILES, *_WEIGHTS):
            folder = Path(str(hub.snapshot_download(name, allow_patterns=patterns)))
            if _weights(folder):
                break
        return folder
    except Exception as error:
        raise UsageError(
            f"The model {name} is not on this machine and could not be downloaded "
            f"({type(error).__name__}). {advice}"
        ) from None
