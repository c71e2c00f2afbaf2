"""A Flink cluster, through its REST API."""

import re
import ssl
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import httpx

from ..schemas.errors import RunFailed

ENDED = ("FINISHED", "FAILED", "CANCELED")

_ANSWER_SECONDS = 15
_SUBMIT_SECONDS = 300
_CANCEL_SECONDS = 30


@dataclass(frozen=True)
class Cluster:
    url: str

    def get(self, path: str) -> Any:
        return self._request("GET", path)

    def submit(self, jar: bytes, entry_class: str, job: str) -> None:
        upload = {"jarfile": ("scanveil.jar", jar, "application/x-java-archive")}
        stored = self._request("POST", "jars/upload", files=upload)
        path = f"jars/{stored['filename'].rpartition('/')[2]}"
        try:
            self._request("POST", f"{path}/run", json={"entryClass": entry_class, "jobId": job})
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
    def cancel_at_end(self, job: str) -> Iterator[None]:
        """Cancels the job if it outlasts the block, or if this process is killed during it.

        An orphaned job would hold its slots, and write in a workspace that the next run has locked.
        """
        command = [sys.executable, "-P", "-m", __name__, self.url, job]
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as watchdog:
            try:
                yield
            finally:
                self.cancel(job)
                watchdog.kill()

    def _request(self, method: str, path: str, **body: Any) -> Any:
        # The cluster is on the premises, so it needs no proxy and may have a private issuer.
        tls = self.url.startswith("https:") and ssl.create_default_context()
        seconds = _SUBMIT_SECONDS if body else _ANSWER_SECONDS
        try:
            with httpx.Client(verify=tls, timeout=seconds, trust_env=False) as client:
                answer = client.request(method, f"{self.url}/v1/{path}", **body)
            if answer.is_success:
                return answer.json()
            with suppress(ValueError, LookupError, TypeError):
                cause = root_cause(answer.json()["errors"][-1])
                raise RunFailed(f"Flink refused the request: {cause}")
            reason = f"HTTP status {answer.status_code}"
        except (httpx.NetworkError, httpx.TimeoutException) as error:
            reason = str(error)
        except (ValueError, httpx.HTTPError, httpx.InvalidURL):
            reason = "not Flink's REST API"
        raise RunFailed(f"No Flink cluster answers at {self.url} ({reason}).")


def root_cause(trace: str) -> str:
    """The innermost cause in a Java stack trace, as one line."""
    causes = re.findall(r"(?m)^Caused by: (.*)", trace) or trace.splitlines() or ["no reason given"]
    # Flink repeats a class's name each time that it passes an error on.
    return re.sub(r"^(?:(?:[\w$]+\.)+([\w$]+)(: |$))+", r"\1\2", causes[-1])[:300]


if __name__ == "__main__":
    # This is the watchdog, whose input closes when the process that submitted the job dies.
    sys.stdin.read()
    cluster, job = Cluster(sys.argv[1]), sys.argv[2]
    # A job that was being submitted at that moment appears a little later.
    for _ in range(_CANCEL_SECONDS):
        cluster.cancel(job)
        with suppress(RunFailed):
            if cluster.state(job) in ENDED:
                break
        time.sleep(1)
