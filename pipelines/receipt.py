"""A sign-off: who has released which files to whom, signed so that anyone can check it."""

import json
from collections.abc import Iterator
from hashlib import sha256
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from ..schemas.errors import RunFailed, UsageError
from ..schemas.settings import Settings
from ..transforms.io.storage import Location
from ..transforms.vault import pictures
from ..transforms.vault.audit import audit
from ..transforms.vault.decisions import applying, with_decisions
from ..transforms.vault.entries import timestamp
from ..transforms.vault.state import State
from .common.indicators import read_list
from .common.manifest import RECEIPT, SIGNATURE
from .common.remains import Remains, what_remains
from .common.stored import stored_run
from .verify import verify

FORMAT_VERSION = 1

_MOST_FAILURES = 1000

Receipt = dict[str, Any]


class Release(NamedTuple):
    by: str
    purpose: str
    recipient: str


class Unverified(RunFailed):
    def __init__(self, failures: list[str]) -> None:
        super().__init__(f"The output fails `verify`, so nothing was signed: {failures[0]}.")
        self.failures = failures


def _as_decided(settings: Settings, state: State) -> Settings:
    with state.vault() as vault, vault.review() as review:
        return with_decisions(settings, applying(settings, review))


def remains_in(given: str, state: State) -> Remains:
    folder, manifest, run = stored_run(given, state)
    indicators = read_list(folder) if "indicators" in manifest and "shards" not in manifest else []
    return what_remains(manifest, run.suspects, indicators, _as_decided(run.settings, state), state)


def _failures(given: str, state: State) -> Iterator[str]:
    """What a reviewer has marked or covered since the run is a failure too."""
    _, manifest, run = stored_run(given, state)
    now = _as_decided(run.settings, state).model_copy(
        update={"allow_list": run.settings.allow_list}
    )
    yield from (text.replace(given, "the folder") for text in verify(given, state, now))
    covered = {name for name, how in pictures.read(state.folder).items() if pictures.COVER in how}
    for use in manifest.get("images", ()):
        if use["sha256"] in covered - run.settings.image_decisions.keys():
            yield f"{use['source']}, {use['place']}: a picture that was covered after this run"


def _files(folder: Location, above: str = "") -> Iterator[tuple[str, Location]]:
    for child in folder.children():
        if child.is_folder() and child.real().parent == folder.real():
            yield from _files(child, f"{above}{child.name}/")
        else:
            yield above + child.name, child


def _checksums(folder: Location) -> dict[str, str]:
    """Of all that the folder holds. A link to a folder or to nothing has an empty one."""
    files = ((name, file) for name, file in _files(folder) if name not in (RECEIPT, SIGNATURE))
    return {name: file.checksum() if file.is_file() else "" for name, file in sorted(files)}


def fingerprint(key: Ed25519PublicKey) -> str:
    digits = sha256(key.public_bytes_raw()).hexdigest()[:32]
    return "-".join(digits[at : at + 4] for at in range(0, 32, 4))


def sign(given: str, state: State, release: Release, *, despite_failures: bool = False) -> Receipt:
    if not all(map(str.strip, release)):
        raise UsageError("A sign-off needs a name, a purpose and a recipient.")
    folder, manifest, _ = stored_run(given, state)
    files = _checksums(folder)
    if (failures := list(_failures(folder.path, state))) and not despite_failures:
        raise Unverified(failures)
    if files != _checksums(folder):
        raise RunFailed(f"{folder} changed while it was being checked, so nothing was signed.")
    key = Ed25519PrivateKey.from_private_bytes(state.key.subkey("receipts"))
    public = key.public_key().public_bytes(pem.Encoding.PEM, pem.PublicFormat.SubjectPublicKeyInfo)
    receipt = {
        "format_version": FORMAT_VERSION,
        **{name: text.strip() for name, text in release._asdict().items()},
        "time": timestamp(),
        "run": manifest["run"],
        "signer": fingerprint(key.public_key()),
        "public_key": public.decode(),
        "verify": {"passed": not failures, "failures": failures[:_MOST_FAILURES]},
        **remains_in(folder.path, state)._asdict(),
        "files": files,
    }
    content = f"{json.dumps(receipt, indent=1)}\n".encode()
    facts = {
        "by": release.by,
        "recipient": release.recipient,
        "receipt": sha256(content).hexdigest(),
    }
    audit(state, "sign", release.purpose, count=len(files), run=manifest["run"], **facts)
    (folder / RECEIPT).write(content, durable=True)
    (folder / SIGNATURE).write(key.sign(content), durable=True)
    return receipt


def check(given: str, signer: str | None = None) -> tuple[Receipt, list[str]]:
    """The receipt, and what is wrong with the folder. It needs no key and no vault."""
    folder = Location.of(given)
    folder = folder.linked() or folder
    if not (folder / RECEIPT).exists() and (folder / "latest").exists():
        raise UsageError(
            f"A receipt covers one snapshot, and nothing beside it. Give {given}/latest."
        )
    if not ((folder / RECEIPT).exists() and (folder / SIGNATURE).exists()):
        raise UsageError(f"{folder} has no {RECEIPT} with a signature, so nobody has signed it.")
    try:
        receipt: Receipt = json.loads(content := (folder / RECEIPT).read())
        key = pem.load_pem_public_key(receipt["public_key"].encode())
        if not isinstance(key, Ed25519PublicKey):
            raise InvalidSignature
        key.verify((folder / SIGNATURE).read(), content)
        if receipt["format_version"] > FORMAT_VERSION:
            raise UsageError("The receipt is from a newer scanveil. Upgrade to check it.")
        listed = dict(receipt["files"])
    except (InvalidSignature, ValueError, LookupError, TypeError, AttributeError):
        raise RunFailed("The receipt does not match its signature. Do not trust it.") from None
    # Whoever makes a receipt can write any fingerprint into it.
    receipt["signer"], found = fingerprint(key), _checksums(folder)
    problems = [f"{name}: missing" for name in listed.keys() - found.keys()]
    problems += [f"{name}: not in the receipt" for name in found.keys() - listed.keys()]
    problems += [f"{n}: changed" for n in listed.keys() & found.keys() if listed[n] != found[n]]
    if signer and signer.lower().replace("-", "").strip() != receipt["signer"].replace("-", ""):
        problems.append("it was signed with another key than the one that you named")
    return receipt, sorted(problems)
