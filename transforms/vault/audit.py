"""The audit log: who took originals out of the vault or changed it, when and why."""

import fcntl
import json
import os
import pwd
import socket
from collections.abc import Collection

from ...schemas.errors import RunFailed
from .entries import timestamp
from .state import State
from .vault import refuse_read_only

FORMAT_VERSION = 1
_MOST_TOKENS = 10_000


def audit(
    state: State, action: str, reason: str, tokens: Collection[str] = (), **facts: object
) -> None:
    """Call it before anything is shown or changed: what cannot be logged must not happen."""
    entry = {
        "format_version": FORMAT_VERSION,
        "time": timestamp(),
        "user": _user(),
        "host": socket.gethostname(),
        "action": action,
        "reason": reason,
        "count": len(tokens),
        **facts,
        "tokens": sorted(tokens)[:_MOST_TOKENS],
    }
    refuse_read_only(state.folder)
    try:
        for folder in (state.root, state.folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT
        with os.fdopen(os.open(state.audit_log, flags, 0o600), "a") as log:
            fcntl.flock(log, fcntl.LOCK_EX)
            print(json.dumps(entry), file=log, flush=True)
            os.fsync(log.fileno())
    except OSError as error:
        raise RunFailed(
            f"Cannot write the audit log {state.audit_log}: {error.strerror}. Nothing was done."
        ) from None


def _user() -> str:
    """Not from the environment, which the user sets."""
    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return str(os.getuid())
