"""Metrics in Prometheus's text format, for a scheduler or node_exporter to alert on."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ...schemas.errors import RunFailed
from ...schemas.jobs import RefreshJob
from ...transforms.io.sources import REPORT_FOLDER
from ...transforms.io.storage import Location
from ..common.manifest import Manifest

_PREFIX = "scanveil_refresh_"


@contextmanager
def reporting(job: RefreshJob) -> Iterator[Callable[[Manifest], None]]:
    """Gives a function to call on success. A failure leaves the last success's figures standing."""
    started = time.time()
    output = Location.of(job.output)
    path = Location.of(job.metrics or output / REPORT_FOLDER / "metrics.prom")
    (output / REPORT_FOLDER).remove_drafts()
    values: dict[str, object] = {}
    with suppress(OSError):
        values |= dict(re.findall(rf"(?m)^{_PREFIX}(\w+){{.*}} (\S+)$", path.read().decode()))
    values["success"] = 0

    def succeed(manifest: Manifest) -> None:
        values.update(
            success=1,
            last_success_timestamp_seconds=int(time.time()),
            sources=len(manifest["files"]),
            rows=sum(shard["rows"] for shard in manifest["shards"]),
            entities=sum(manifest["entities"].values()),
            rejected=manifest["rejected"],
        )

    def write() -> None:
        values["duration_seconds"] = round(time.time() - started, 2)
        label = re.sub(r'["\\\n]', "_", output.name)
        with path.writing() as file:
            for name, value in sorted(values.items()):
                line = f'{_PREFIX}{name}{{dataset="{label}"}} {value}'
                file.write(f"# TYPE {_PREFIX}{name} gauge\n{line}\n".encode())

    try:
        yield succeed
    except BaseException:
        with suppress(RunFailed):
            write()
        raise
    write()
