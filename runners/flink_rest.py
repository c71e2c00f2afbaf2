"""A Flink cluster, through its REST API."""

import json
import re
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from ..schemas.errors import RunFailed

ENDED = ("FINISHED", "FAILED", "CANCELED")

_ANSWER_SECONDS = 15
_SUBMIT_SECONDS = 300
_CANCEL_SECONDS = 30


class Unreachable(RunFailed):
    """No answer came, or not one of Flink's."""


class Refused(RunFailed):
    """Flink answered with an error."""


@dataclass(frozen=True)
class Cluster:
    url: str

    def get(self, path: str) -> Any:
        return self._request("GET", path)

    def submit(self, jar: bytes, entry_class: str, job: str) -> None:
        boundary = secrets.token_hex(16)
        head = (
            f"--{boundary}\r\n"
            'Content-Disposition: form-data; name="jarfile"; filename="scanveil.jar"\r\n'
            "Content-Type: application/x-java-archive\r\n\r\n"
        )
        form = b"".join([head.encode(), jar, f"\r\n--{boundary}--\r\n".encode()])
        stored = self._request(
            "POST", "jars/upload", form, f"multipart/form-data; boundary={boundary}"
        )
        path = f"jars/{stored['filename'].rpartition('/')[2]}"
        try:
            body = {"entryClass": entry_class, "jobId": job}
            self._request("POST", f"{path}/run", json.dumps(body).encode())
        finally:
            # The job has its own copy by now.
            with suppress(RunFailed):
                self._request("DELETE", path)

    def state(self, job: str) -> str:
        return str(self.get(f"jobs/{job}/status")["status"])

    def restarts_tasks(self) -> bool:
        settings = {entry["key"]: entry["value"] for entry in self.get("jobmanager/config")}
        strategy = settings.get("restart-strategy.type", settings.get("restart-strategy", "none"))
        return strategy not in ("none", "off", "disable")

    def failures(self, job: str) -> list[str]:
        """The stack traces of the latest failures, retried or not, newest first."""
        history = self.get(f"jobs/{job}/exceptions")["exceptionHistory"]["entries"]
        return [entry["stacktrace"] for entry in history]

    def cancel(self, job: str) -> None:
        """Returns when the job has let go of its slots, or cannot be made to."""
        deadline = time.monotonic() + _CANCEL_SECONDS
        with suppress(RunFailed):
            if self.state(job) not in ENDED:
                self._request("PATCH", f"jobs/{job}?mode=cancel")
            while self.state(job) not in ENDED and time.monotonic() < deadline:
                time.sleep(0.2)

    @contextmanager
    def guarding(self, job: str) -> Iterator[None]:
        """Cancels the job if the block fails, or if this process is killed during it.

        Left alone, it would hold its slots, and write in a workspace that the next run has locked.
        """
        command = [sys.executable, "-P", "-m", __name__, self.url, job]
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as guard:
            try:
                yield
            except BaseException:
                self.cancel(job)
                raise
            finally:
                guard.kill()

    def _request(
        self, method: str, path: str, body: bytes | None = None, kind: str = "application/json"
    ) -> Any:
        # The cluster is on the premises: a proxy meant for the internet must not see the job.
        opener = build_opener(ProxyHandler({}))
        seconds = _SUBMIT_SECONDS if body else _ANSWER_SECONDS
        try:
            request = Request(f"{self.url}/v1/{path}", body, {"Content-Type": kind}, method=method)
            with opener.open(request, timeout=seconds) as answer:
                return json.load(answer)
        except HTTPError as error:
            with error, suppress(ValueError, LookupError, TypeError):
                cause = root_cause(json.load(error)["errors"][-1])
                raise Refused(f"Flink refused the request: {cause}") from None
            reason = f"HTTP status {error.code}"
        except OSError as error:
            inner = getattr(error, "reason", error)
            reason = getattr(inner, "strerror", None) or str(inner)
        except (ValueError, HTTPException):
            reason = "not Flink's REST API"
        raise Unreachable(f"No Flink cluster answers at {self.url} ({reason}).")


def root_cause(trace: str) -> str:
    """The innermost cause in a Java stack trace, as one line."""
    causes = re.findall(r"(?m)^Caused by: (.*)", trace) or trace.splitlines() or ["no reason given"]
    # Flink repeats a class's name each time that it passes an error on.
    return re.sub(r"^(?:(?:[\w$]+\.)+([\w$]+)(: |$))+", r"\1\2", causes[-1])[:300]


if __name__ == "__main__":
    # The guard: its input ends when the process that submitted the job does.
    sys.stdin.read()
    cluster, job = Cluster(sys.argv[1]), sys.argv[2]
    # A job that was being submitted at that moment appears a little later.
    for _ in range(_CANCEL_SECONDS):
        cluster.cancel(job)
        with suppress(RunFailed):
            if cluster.state(job) in ENDED:
                break
        time.sleep(1)
