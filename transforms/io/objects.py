"""Files and folders on S3-compatible storage, through s3fs."""

import io
import os
import socket
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from typing import IO, Any

import botocore.exceptions as aws
import platformdirs
import s3fs

from ...schemas.errors import RunFailed, UsageError
from .storage import S3, Location, Version, busy

_BLOCK_BYTES = 16 << 20
_READ_AHEAD_BYTES = 4 << 20
_LEASE_SECONDS = 60
_REQUESTS_AT_ONCE = 16
_REFUSALS = (
    (
        (aws.NoCredentialsError, aws.PartialCredentialsError, aws.ProfileNotFound),
        "there are no credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE",
    ),
    (PermissionError, "the store denies access. Check the credentials and the bucket's policy"),
    (aws.SSLError, "the store's certificate is not trusted. Name its issuer in AWS_CA_BUNDLE"),
    ((aws.ConnectionError, aws.HTTPClientError), "no store answers. Check AWS_ENDPOINT_URL"),
    (aws.ParamValidationError, "that is no valid bucket name"),
    (s3fs.utils.FileExpired, "an object changed while it was being read"),
)


def _store() -> Any:
    return _store_for(tuple(item for item in os.environ.items() if item[0].startswith("AWS_")))


@cache
def _store_for(variables: tuple[tuple[str, str], ...]) -> Any:
    """botocore reads the endpoint and the credentials from these, and from `~/.aws`."""
    if any(name.startswith("AWS_ENDPOINT_URL") for name, _ in variables):
        # Without credentials it would ask EC2's metadata address, which nobody has named.
        os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
    # Many stores but Amazon's know nothing of the newer checksums.
    checksums = ("request_checksum_calculation", "response_checksum_validation")
    return s3fs.S3FileSystem(
        use_listings_cache=False,
        skip_instance_cache=True,
        default_block_size=_BLOCK_BYTES,
        max_concurrency=1,
        config_kwargs=dict.fromkeys(checksums, "when_required"),
    )


def _version(info: dict[str, Any]) -> Version:
    """A listing and a single request give times of different precision, but the same ETag."""
    tag = info["ETag"].strip('"').encode()
    return Version(info["size"], int.from_bytes(sha256(tag).digest()[:7]))


class Objects(Location):
    """An object appears whole, and a folder is the prefix of some."""

    is_local = False

    @contextmanager
    def _asking(self) -> Iterator[Any]:
        """A missing object raises as a missing file does. Any other fault is not an input's."""
        try:
            yield _store()
        except FileNotFoundError:
            raise FileNotFoundError(2, "No such object") from None
        except (OSError, aws.BotoCoreError, aws.ClientError) as error:
            causes = (cause for kinds, cause in _REFUSALS if isinstance(error, kinds))
            cause = next(causes, f"the store reports {type(error).__name__}")
            raise RunFailed(f"Cannot use {self.bucket}: {cause}.") from None

    @property
    def bucket(self) -> str:
        return S3 + self.path.removeprefix(S3).partition("/")[0]

    @property
    def parent(self) -> Location:
        return self if self.path == self.bucket else Objects(self.path.rpartition("/")[0])

    def real(self) -> Location:
        return self

    def _kind(self) -> str | None:
        with suppress(FileNotFoundError), self._asking() as store:
            kind: str = store.info(self.path)["type"]
            return kind if kind == "file" or self._holds_objects() else None
        return None

    def _holds_objects(self) -> bool:
        """Some stores go on showing a folder that has been emptied."""
        with self._asking() as store:
            bucket, key, _ = store.split_path(self.path)
            prefix = key and f"{key}/"
            found = store.call_s3("list_objects_v2", Bucket=bucket, Prefix=prefix, MaxKeys=100)
        return not key or any(not each["Key"].endswith("/") for each in found.get("Contents", ()))

    def exists(self) -> bool:
        return self._kind() is not None

    def is_file(self) -> bool:
        return self._kind() == "file"

    def is_folder(self) -> bool:
        return self._kind() == "directory"

    def version(self) -> Version:
        with self._asking() as store:
            return _version(store.info(self.path))

    def children(self) -> list[Location]:
        with suppress(FileNotFoundError), self._asking() as store:
            listed = store.ls(self.path, detail=True)
            kinds = {Objects(S3 + each["name"].rstrip("/")): each["type"] for each in listed}
            kinds.pop(self, None)
            return sorted(c for c, kind in kinds.items() if kind == "file" or c._holds_objects())
        return []

    def matching(self) -> dict[Location, Version]:
        """This object, those in this folder, or those that this glob or its folders match."""
        with suppress(FileNotFoundError), self._asking() as store:
            found = store.find(self.path, detail=True)
            for name, info in () if found else store.glob(self.path, detail=True).items():
                found |= {name: info} if "ETag" in info else store.find(name, detail=True)
            # Consoles make an empty object for each folder.
            files = (item for item in found.items() if not item[0].endswith("/"))
            return {Objects(S3 + name): _version(info) for name, info in files if "ETag" in info}
        return {}

    def open(self) -> IO[bytes]:
        with self._asking() as store:
            file = store.open(self.path, block_size=_READ_AHEAD_BYTES, cache_type="readahead")
        return io.BufferedReader(_Reader(self, file))

    def read(self) -> bytes:
        with self._asking() as store:
            return bytes(store.cat_file(self.path))

    def make_folder(self) -> None:
        pass

    @contextmanager
    def writing(self, *, durable: bool = False, private: bool = False) -> Iterator[IO[bytes]]:
        """Formats seek in what they write, so it waits in a local file without a name."""
        with tempfile.SpooledTemporaryFile(_BLOCK_BYTES) as spool:
            yield spool
            spool.seek(0)
            try:
                with self._asking() as store:
                    _upload(spool, store.open(self.path, "wb"))
            except FileNotFoundError:
                raise UsageError(f"There is no bucket {self.bucket}. Create it first.") from None

    def move_to(self, target: Location) -> None:
        with self._asking() as store:
            store.cp_file(self.path, target.path)
            store.rm_file(self.path)

    def remove(self) -> None:
        with suppress(FileNotFoundError), self._asking() as store:
            names = store.find(self.path)
            # `rm` would take a name with brackets for a glob.
            with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
                list(threads.map(store.rm_file, names))

    def link_to(self, name: str) -> None:
        self.write(f"{name}\n".encode())

    def linked(self) -> Location | None:
        if self._kind() != "file":
            return None
        return self.parent / self.read().decode(errors="replace").strip()

    @contextmanager
    def locked(self, what: str) -> Iterator[None]:
        """A lease for each machine, which is renewed. That of a dead machine ends in a minute."""
        local = Location.of(platformdirs.user_cache_path("scanveil") / "locks")
        with (local / _digest(self.path)).locked(what):
            own, ended = (
                self / "leases" / _digest(socket.gethostname() + local.path),
                threading.Event(),
            )
            own.write(b"")
            renewing = threading.Thread(target=_renew, args=(own, ended), daemon=True)
            renewing.start()
            try:
                with self._asking() as store:
                    leases = store.find(own.parent.path, detail=True).items()
                times = {S3 + name: info["LastModified"] for name, info in leases}
                now = times.pop(own.path)
                if any((now - time).total_seconds() < _LEASE_SECONDS for time in times.values()):
                    raise busy(what)
                yield
            finally:
                ended.set()
                renewing.join()
                with suppress(RunFailed):
                    own.remove()


def _digest(text: str) -> str:
    return sha256(text.encode(errors="surrogateescape")).hexdigest()[:24]


def _renew(lease: Location, ended: threading.Event) -> None:
    while not ended.wait(_LEASE_SECONDS / 6):
        with suppress(RunFailed):
            lease.write(b"")


def _upload(spool: IO[bytes], target: Any) -> None:
    """Closing it would publish what it has so far."""
    try:
        while block := spool.read(_BLOCK_BYTES):
            target.write(block)
        target.close()
    except BaseException:
        with suppress(Exception):
            target.discard()
        target.closed = True
        raise


class _Reader(io.RawIOBase):
    def __init__(self, location: Objects, file: Any) -> None:
        self._location, self._file = location, file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return int(self._file.seek(offset, whence))

    def readinto(self, buffer: Any) -> int:
        with self._location._asking():
            return int(self._file.readinto(buffer))

    def readall(self) -> bytes:
        with self._location._asking():
            return bytes(self._file.read())
