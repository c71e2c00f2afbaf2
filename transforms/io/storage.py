"""The one way to the files that a job reads and writes. Only the local file system is behind it."""

import hashlib
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from ...schemas.errors import RunFailed, UsageError

DRAFT_SUFFIX = ".draft"


def refuse_url(path: str | Path) -> None:
    """As a path, `s3://bucket/out` would be a local folder named `s3:`."""
    if scheme := re.match(r"([A-Za-z][\w+.-]+):(?:/|\Z)", str(path)):
        raise UsageError(f"{scheme[1]}:// cannot be used here. Give a local or mounted path.")


class Version(NamedTuple):
    size: int = 0
    modified: int = 0


@dataclass(frozen=True, order=True)
class Location:
    """A file or a folder. It can be sent to a worker."""

    path: str

    @classmethod
    def of(cls, path: str | Path) -> "Location":
        """Workers have other working folders, so the path is made absolute."""
        refuse_url(path)
        return cls(os.path.abspath(path))  # noqa: PTH100

    def __truediv__(self, name: str) -> "Location":
        return Location(f"{self.path}/{name}")

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def parent(self) -> "Location":
        return Location(self.path.rpartition("/")[0] or "/")

    def exists(self) -> bool:
        return Path(self.path).exists()

    def version(self) -> Version:
        found = Path(self.path).stat()
        return Version(found.st_size, found.st_mtime_ns)

    def children(self) -> list["Location"]:
        folder = Path(self.path)
        return sorted(self / path.name for path in folder.iterdir()) if folder.is_dir() else []

    def open(self) -> IO[bytes]:
        return Path(self.path).open("rb")

    def read(self) -> bytes:
        return Path(self.path).read_bytes()

    def checksum(self) -> str:
        with Path(self.path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def make_folder(self) -> None:
        Path(self.path).mkdir(parents=True, exist_ok=True)

    @contextmanager
    def writing(self, *, durable: bool = False, private: bool = False) -> Iterator[IO[bytes]]:
        """Each attempt writes a draft of its own and renames it, so the file is always whole.

        A private file has no name until it is whole, so a kill leaves nothing of it.
        """
        draft = Path(self.parent.path, f".{secrets.token_hex(8)}{DRAFT_SUFFIX}")
        try:
            with _unnamed(draft.parent) if private else draft.open("x+b") as file:
                yield file
                file.flush()
                if durable:
                    os.fsync(file.fileno())
                if private:
                    _name(file, Path(self.path), draft, durable)
            if not private:
                draft.replace(self.path)
        except OSError as error:
            raise RunFailed(f"Cannot write in {self.parent.path}: {error.strerror}.") from None
        finally:
            draft.unlink(missing_ok=True)

    def write(self, data: bytes, *, durable: bool = False, private: bool = False) -> None:
        with self.writing(durable=durable, private=private) as file:
            file.write(data)

    def copy_to(self, target: "Location", *, durable: bool = False, private: bool = False) -> None:
        with self.open() as file, target.writing(durable=durable, private=private) as copy:
            shutil.copyfileobj(file, copy)

    def move_to(self, target: "Location") -> None:
        target.parent.make_folder()
        Path(self.path).replace(target.path)

    def remove(self) -> None:
        """A file, or a folder with all in it. It need not exist."""
        path = Path(self.path)
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)

    def remove_drafts(self) -> None:
        """What a kill has left in this folder. Nobody else may be writing here."""
        for child in self.children():
            if child.name.startswith(".") and child.name.endswith(DRAFT_SUFFIX):
                child.remove()


def _unnamed(folder: Path) -> IO[bytes]:
    try:
        return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600), "w+b")
    except (AttributeError, OSError):  # NFS and macOS have no O_TMPFILE.
        return tempfile.TemporaryFile(dir=folder)


def _name(file: IO[bytes], path: Path, draft: Path, durable: bool) -> None:
    """Only what is durable, and so encrypted, passes through a hidden name."""
    first = draft if durable else path
    first.unlink(missing_ok=True)
    try:
        # Python calls linkat, which follows the link in /proc, only if it gets a descriptor.
        os.link(f"/proc/self/fd/{file.fileno()}", first, src_dir_fd=file.fileno())
    except OSError:
        file.seek(0)
        with os.fdopen(os.open(first, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as copy:
            shutil.copyfileobj(file, copy)
            copy.flush()
            os.fsync(copy.fileno())
    first.replace(path)
