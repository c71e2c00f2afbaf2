"""The one way to the files that a job reads and writes. `objects.py` has those on S3."""

import fcntl
import hashlib
import io
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import IO, ClassVar, NamedTuple, cast

from ...schemas.errors import RunFailed, UsageError

DRAFT_SUFFIX = ".draft"
S3 = "s3://"

# A `Path` has dropped one of the slashes.
_ON_S3 = re.compile(r"(?is)s3a?://?([^/].*?)/*")


def is_on_s3(path: str | Path) -> bool:
    return _ON_S3.fullmatch(str(path)) is not None


def refuse_url(path: str | Path, advice: str = "a local or mounted path") -> None:
    """As a path, `gs://bucket/out` would be a local folder named `gs:`."""
    if scheme := re.match(r"([A-Za-z][\w+.-]+):(?:/|\Z)", str(path)):
        raise UsageError(f"{scheme[1]}:// cannot be used here. Give {advice}.")


def busy(what: str) -> UsageError:
    return UsageError(f"Another job is writing to {what}. Wait for it to end.")


class Version(NamedTuple):
    size: int = 0
    modified: int = 0


@dataclass(frozen=True, order=True)
class Location:
    """A file or a folder. It can be sent to a worker."""

    path: str
    is_local: ClassVar[bool] = True

    @staticmethod
    def of(path: "str | Path | Location") -> "Location":
        """Workers have other working folders, so the path is made absolute."""
        if on_s3 := _ON_S3.fullmatch(str(path)):
            # Its library takes a second to import.
            made: Location = import_module(".objects", __package__).Objects(S3 + on_s3[1])
            return made
        refuse_url(str(path), "a local path or s3://BUCKET/PATH")
        return Location(os.path.abspath(str(path)))  # noqa: PTH100

    def __str__(self) -> str:
        return self.path

    def __truediv__(self, name: str) -> "Location":
        return type(self)(f"{self.path}/{name}")

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def parent(self) -> "Location":
        return Location(self.path.rpartition("/")[0] or "/")

    def parents(self) -> Iterator["Location"]:
        if self.parent != self:
            yield self.parent
            yield from self.parent.parents()

    def real(self) -> "Location":
        """With all links followed."""
        return Location(os.path.realpath(self.path))

    def is_within(self, folder: "Location") -> bool:
        """Or is that folder."""
        return f"{self.path}/".startswith(f"{folder.path.rstrip('/')}/")

    def exists(self) -> bool:
        return os.path.lexists(self.path)

    def is_file(self) -> bool:
        return Path(self.path).is_file()

    def is_folder(self) -> bool:
        return Path(self.path).is_dir()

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
        with self.open() as file:
            return hashlib.file_digest(cast(io.BufferedReader, file), "sha256").hexdigest()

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

    def remove_if_empty(self) -> None:
        """With the folders above it that this leaves empty."""
        if self.is_local:
            with suppress(OSError):
                os.removedirs(self.path)

    def link_to(self, name: str) -> None:
        """In one step, and for good. `name` starts at the link's folder."""
        draft = Path(self.parent.path, f".{secrets.token_hex(8)}{DRAFT_SUFFIX}")
        target = self.parent / name
        for folder in (*filter(Location.is_folder, target.children()), target, target.parent):
            _sync(folder)
        draft.symlink_to(name)
        draft.replace(self.path)
        _sync(self.parent)

    def linked(self) -> "Location | None":
        """Where it leads, if it is a link."""
        return self.real() if Path(self.path).is_symlink() else None

    @contextmanager
    def locked(self, what: str) -> Iterator[None]:
        """For a folder. The lock goes with the process, so a crash leaves none behind."""
        try:
            self.make_folder()
            lock = Path(self.path, "lock").open("w")  # noqa: SIM115
        except OSError as error:
            raise UsageError(f"Cannot write in {what}: {error.strerror}.") from None
        with lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise busy(what) from None
            yield

    def remove_drafts(self) -> None:
        """What a kill has left in this folder. Nobody else may be writing here."""
        for child in self.children():
            if child.name.startswith(".") and child.name.endswith(DRAFT_SUFFIX):
                child.remove()


def _sync(folder: Location) -> None:
    descriptor = os.open(folder.path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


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
