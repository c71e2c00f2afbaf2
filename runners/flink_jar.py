"""The jar with Beam's Flink runner: what is in it, and a copy that carries one job."""

import io
import json
import os
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..schemas.errors import UsageError

JAR_VARIABLE = "SCANVEIL_FLINK_JAR"
ENTRY_CLASS = "org.apache.beam.runners.flink.FlinkPipelineRunner"

_HOW_TO_GET = "Build it with `make flink-jar`, and give its path with --flink_job_server_jar=PATH"
_OPTION_CLASSES = re.compile(
    r"org/apache/beam/(runners/flink/\w*Flink|sdk/options/Portable)PipelineOptions\.class"
)
# A class file holds each method's name as tag 1, a two-byte length and the text.
_SETTER = re.compile(rb"\x01\x00.set([A-Z]\w+)", re.DOTALL)


@dataclass(frozen=True)
class RunnerJar:
    path: Path
    beam: str
    flink: str | None
    """The minor version that it was built for, if it says."""
    options: frozenset[str]
    """The pipeline options that the runner takes, many of which Beam's Python side lacks."""
    binds_loopback: bool
    """Whether it has the change in `deploy/java`, which Beam's own jars lack."""

    @classmethod
    def find(cls, given: str | None) -> Self:
        if not (name := given or os.environ.get(JAR_VARIABLE)):
            raise UsageError(
                f"--runner flink needs the jar of Beam's Flink runner. {_HOW_TO_GET} "
                f"or {JAR_VARIABLE}."
            )
        if not Path(name).is_file():
            raise UsageError(f"The jar {name} is not a file on this machine. {_HOW_TO_GET}.")
        try:
            with zipfile.ZipFile(name) as jar:
                return cls._read(Path(name), jar)
        except OSError as error:
            raise UsageError(f"Cannot read the jar {name}: {error.strerror}.") from None
        except (zipfile.BadZipFile, KeyError):
            raise UsageError(f"{name} does not hold Beam's Flink runner. {_HOW_TO_GET}.") from None

    @classmethod
    def _read(cls, path: Path, jar: zipfile.ZipFile) -> Self:
        jar.getinfo(f"{ENTRY_CLASS.replace('.', '/')}.class")
        properties = jar.read("org/apache/beam/sdk/sdk.properties").decode("latin-1")
        beam = dict(re.findall(r"(?m)^(\w+)=(\S+)", properties))["sdk_version"]
        names = jar.namelist()
        flink = re.search(r"beam-runners-flink-(\d+\.\d+)", "\n".join([*names, path.name]))
        options = frozenset(
            re.sub(r"(?<=[a-z])(?=[A-Z])", "_", setter.decode()).lower()
            for name in filter(_OPTION_CLASSES.fullmatch, names)
            for setter in _SETTER.findall(jar.read(name))
        )
        loopback = any(name.endswith("/LoopbackServers.class") for name in names)
        return cls(path, beam, flink and flink[1], options, loopback)

    def with_job(self, graph: str, options: str) -> bytes:
        """Both are JSON. The names are those that `ENTRY_CLASS` looks for."""
        copy = io.BytesIO(self.path.read_bytes())
        with zipfile.ZipFile(copy, "a") as jar:
            manifest = json.dumps({"defaultJobName": "job"})
            jar.writestr("BEAM-PIPELINE/pipeline-manifest.json", manifest)
            jar.writestr("BEAM-PIPELINE/job/pipeline.json", graph)
            jar.writestr("BEAM-PIPELINE/job/pipeline-options.json", options)
        return copy.getvalue()
