"""A standalone Flink cluster on loopback: a JobManager, and TaskManagers with their own pools."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import yaml
from scanveil.runners.flink_rest import Cluster
from scanveil.schemas.errors import RunFailed

from support import KEY, ROOT

LOOPBACK = "127.0.0.1"
SETTINGS = {
    **yaml.safe_load((ROOT / "runners/deploy/config.yaml").read_text()),
    "jobmanager.rpc.address": LOOPBACK,
    "jobmanager.bind-host": LOOPBACK,
    "rest.address": LOOPBACK,
    "rest.bind-address": LOOPBACK,
    "taskmanager.host": LOOPBACK,
    "taskmanager.bind-host": LOOPBACK,
    "taskmanager.numberOfTaskSlots": 1,
    # Flink's start scripts work these out, and PyPI's package has no scripts.
    "taskmanager.cpu.cores": 1,
    "taskmanager.memory.task.heap.size": "512m",
    "taskmanager.memory.task.off-heap.size": "0m",
    "taskmanager.memory.framework.heap.size": "128m",
    "taskmanager.memory.framework.off-heap.size": "128m",
    "taskmanager.memory.managed.size": "256m",
    "taskmanager.memory.network.min": "64m",
    "taskmanager.memory.network.max": "64m",
    "taskmanager.memory.jvm-overhead.min": "192m",
    "taskmanager.memory.jvm-overhead.max": "192m",
    # So that failures are noticed, retried and given up on sooner.
    "heartbeat.interval": 1000,
    "restart-strategy.fixed-delay.attempts": 6,
    "restart-strategy.fixed-delay.delay": "1 s",
    "web.refresh-interval": 200,
}
del SETTINGS["taskmanager.memory.process.size"]

LOGGING = """
rootLogger.level = INFO
rootLogger.appenderRef.out.ref = out
appender.out.name = out
appender.out.type = CONSOLE
appender.out.layout.type = PatternLayout
appender.out.layout.pattern = %d{HH:mm:ss.SSS} %p %c{1} %m%n
"""


def free_port(host=LOOPBACK):
    with socket.create_server((host, 0)) as server:
        return server.getsockname()[1]


def until(condition, what, seconds=240):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(RunFailed):
            if result := condition():
                return result
        time.sleep(0.05)
    raise TimeoutError(f"Gave up waiting for {what}.")


def family(process):
    with suppress(psutil.NoSuchProcess):
        return [process, *process.children(recursive=True)]
    return []


def kill(process):
    for member in family(process):
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()


class Node:
    """Stands for a machine. In its JVM alone, the name `pool` leads to its own worker pool."""

    def __init__(self, cluster, number):
        self.cluster = cluster
        self.name = f"node{number}"
        self.address = f"127.0.0.{number + 1}"
        self.manager = self.pool = None

    def start_manager(self):
        hosts = self.cluster.folder / f"{self.name}.hosts"
        hosts.write_text(f"{self.address} pool\n{LOOPBACK} localhost {socket.gethostname()}\n")
        self.manager = self.cluster.java(
            self.name,
            "taskexecutor.TaskManagerRunner",
            {"taskmanager.resource-id": f"{self.name}-{time.monotonic_ns()}"},
            f"-Djdk.net.hosts.file={hosts}",
        )

    def start_pool(self, key=KEY, hidden=None, **variables):
        """It sees an empty folder in the place of `hidden`."""
        if self.pool:
            kill(self.pool)
        command = [sys.executable, "-m", "scanveil.runners.flink_workers"]
        command += [f"--listen={self.address}:{self.cluster.pool_port}"]
        if hidden:
            script = 'mount -t tmpfs none "$0" && exec "$@"'
            command = [
                "unshare",
                "--mount",
                "--map-root-user",
                "sh",
                "-c",
                script,
                hidden,
                *command,
            ]
        self.pool = self.cluster.start(f"{self.name}-pool", command, SCANVEIL_KEY=key, **variables)

    def pool_is_up(self):
        return any(c.status == "LISTEN" for c in self.pool.net_connections())

    def workers(self):
        return [p for p in self.pool.children() if "spawn_main" in " ".join(p.cmdline())]


class Standalone:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        self.pool_port = free_port("127.0.0.2")
        self.settings = {**SETTINGS, "rest.port": free_port(), "jobmanager.rpc.port": free_port()}
        self.settings["execution.checkpointing.dir"] = (folder / "checkpoints").as_uri()
        self.rest = Cluster(f"http://{LOOPBACK}:{self.settings['rest.port']}")
        self.nodes = [Node(self, 1), Node(self, 2)]
        self.options = [
            f"--flink_master={LOOPBACK}:{self.settings['rest.port']}",
            f"--environment_config=pool:{self.pool_port}",
        ]

    def __enter__(self):
        self.java("jobmanager", "entrypoint.StandaloneSessionClusterEntrypoint", {})
        return self

    def __exit__(self, *_):
        for process in self.processes:
            kill(process)

    def mend(self):
        """Starts what is not running, and waits until all is ready for a job."""
        for node in self.nodes:
            if not node.manager or node.manager.poll() is not None:
                node.start_manager()
            if not node.pool or node.pool.poll() is not None:
                node.start_pool()
        until(lambda: all(node.pool_is_up() for node in self.nodes), "the worker pools")
        until(lambda: self.free_slots() == 2, f"two free slots. The logs are in {self.folder}")

    def free_slots(self):
        return self.rest.get("overview")["slots-available"]

    def jobs(self):
        return sorted(self.rest.get("jobs/overview")["jobs"], key=lambda job: job["start-time"])

    def logs(self):
        return "\n".join(path.read_text() for path in self.folder.glob("*.log"))

    def java(self, name, main, settings, *flags):
        folder = self.folder / name
        folder.mkdir(exist_ok=True)
        (folder / "config.yaml").write_text(yaml.safe_dump(self.settings | settings))
        (folder / "log4j2.properties").write_text(LOGGING)
        command = [
            "java",
            "-Xmx768m",
            # Short runs on few cores: quick compiling and a simple collector halve the time.
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            *self.settings["env.java.opts.all"].split(),
            *flags,
            f"-Djava.io.tmpdir={folder}",
            f"-Dlog4j.configurationFile={folder / 'log4j2.properties'}",
            *("-cp", Path(os.environ["FLINK_HOME"], "lib/*")),
            f"org.apache.flink.runtime.{main}",
            *("--configDir", folder),
        ]
        return self.start(name, command)

    def start(self, name, command, **variables):
        """Only the pools are given a key."""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("SCANVEIL_", "AWS_"))}
        with (self.folder / f"{name}.log").open("a") as log:
            process = psutil.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                env=inherited | variables,
            )
        self.processes.append(process)
        return process
