"""A real Kafka broker and a real object store, on loopback."""

import fcntl
import json
import os
import socket
import subprocess
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

import s3fs
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from support import ROOT
from support.cluster import LOOPBACK, free_port, until

WEED = os.environ.get("SCANVEIL_WEED", "")
LOGIN = {"sasl.username": "scanveil", "sasl.password": "the broker's password"}
CREDENTIALS = {"AWS_ACCESS_KEY_ID": "scanveil", "AWS_SECRET_ACCESS_KEY": "the store's secret"}

_numbers = count()


class Broker:
    def __init__(self):
        self.address, self.with_login = (f"{LOOPBACK}:{free_port()}" for _ in range(2))
        self._settings = {"bootstrap.servers": self.address, "log_level": 0}

    @contextmanager
    def running(self, folder):
        jars, controller = _kafka_jars(), f"{LOOPBACK}:{free_port()}"
        users = 'user_{}="{}"'.format(*LOGIN.values())
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://{self.address},SASL_PLAINTEXT://{self.with_login},"
            f"CONTROLLER://{controller}",
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,"
            "SASL_PLAINTEXT:SASL_PLAINTEXT",
            "sasl.enabled.mechanisms": "PLAIN",
            "listener.name.sasl_plaintext.plain.sasl.jaas.config": "org.apache.kafka.common."
            f"security.plain.PlainLoginModule required {users};",
            "log.dirs": folder / "logs",
            "log.cleaner.backoff.ms": 200,
            "log.cleaner.dedupe.buffer.size": 4 << 20,
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
        }
        config = folder / "server.properties"
        config.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        java = ["java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", f"{jars}/*"]
        prepare = ["kafka.tools.StorageTool", "format", "-t", "c2NhbnZlaWwtdGVzdC0wMQ", "-c"]
        subprocess.run([*java, *prepare, config], check=True, capture_output=True)
        with subprocess.Popen([*java, "kafka.Kafka", config], stdout=subprocess.DEVNULL) as server:
            try:
                self.admin = AdminClient(self._settings)
                self.topic()
                yield self
            finally:
                server.kill()

    def topic(self, partitions=1, **settings):
        """A new one's name."""
        name = f"topic-{next(_numbers)}"
        config = {key.replace("_", "."): str(value) for key, value in settings.items()}
        made = self.admin.create_topics(
            [NewTopic(name, partitions, config=config)], request_timeout=120
        )
        made[name].result()
        until(lambda: not self.admin.list_topics(name, 30).topics[name].error, "the topic")
        return name

    def url(self, topic):
        return f"kafka://{self.address}/{topic}"

    def send(self, topic, *values, partition=0, **more):
        producer = Producer(self._settings)
        for value in values:
            producer.produce(
                topic,
                json.dumps(value) if isinstance(value, dict) else value,
                partition=partition,
                **more,
            )
        assert producer.flush(60) == 0

    def expire(self, topic, before):
        for done in self.admin.delete_records([TopicPartition(topic, 0, before)]).values():
            done.result()

    def _consumer(self, group="test"):
        settings = {"group.id": group, "enable.partition.eof": True, "enable.auto.commit": False}
        return closing(Consumer(self._settings | settings | {"fetch.wait.max.ms": 10}))

    def messages(self, topic):
        with self._consumer() as consumer:
            partitions = consumer.list_topics(topic, 30).topics[topic].partitions
            consumer.assign([TopicPartition(topic, n, -2) for n in partitions])
            found, ended = [], set()
            while len(ended) < len(partitions):
                message = consumer.poll(30)
                ended.add(message.partition()) if message.error() else found.append(message)
        return sorted(found, key=lambda message: (message.partition(), message.offset()))

    def committed(self, topic, group, partitions=1):
        with self._consumer(group) as consumer:
            asked = [TopicPartition(topic, n) for n in range(partitions)]
            return [partition.offset for partition in consumer.committed(asked, 60)]


def _kafka_jars():
    (jars := ROOT / "build/kafka").mkdir(parents=True, exist_ok=True)
    fetch = ["mvn", "-B", "-q", "-f", Path(__file__).with_name("pom.xml")]
    with (jars / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run(
            [*fetch, "dependency:copy-dependencies", f"-DoutputDirectory={jars}"], check=True
        )
    return jars


class Store:
    """SeaweedFS."""

    def __init__(self):
        self._port = free_port()
        self.variables = CREDENTIALS | {
            "AWS_ENDPOINT_URL": f"http://{LOOPBACK}:{self._port}",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        key, secret = CREDENTIALS.values()
        self.files = s3fs.S3FileSystem(
            key=key,
            secret=secret,
            endpoint_url=self.variables["AWS_ENDPOINT_URL"],
            client_kwargs={"region_name": "us-east-1"},
            use_listings_cache=False,
        )

    @contextmanager
    def running(self, folder):
        credentials = dict(zip(("accessKey", "secretKey"), CREDENTIALS.values(), strict=True))
        identity = {"name": "test", "credentials": [credentials], "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        ports = [
            f"{part}.port{grpc}" for part in ("master", "volume", "filer") for grpc in ("", ".grpc")
        ]
        command = [WEED, "server", f"-dir={folder}", f"-ip={LOOPBACK}", f"-ip.bind={LOOPBACK}"]
        command += [f"-{name}={free_port()}" for name in (*ports, "s3.port.grpc")]
        command += ["-s3", f"-s3.port={self._port}", f"-s3.config={folder / 's3.json'}"]
        command += ["-s3.port.iceberg=0", "-master.telemetry=false", "-master.raftHashicorp"]
        command += ["-master.volumeSizeLimitMB=256", "-volume.max=64", "-volume.minFreeSpace=0"]
        with (
            (folder / "log").open("w") as log,
            subprocess.Popen(command, stdout=log, stderr=log, cwd=folder) as server,
        ):
            try:
                until(self._is_up, f"the store, whose log is in {folder}")
                yield self
            finally:
                server.kill()

    def _is_up(self):
        with suppress(OSError), socket.create_connection((LOOPBACK, self._port)):
            if not self.files.exists("tests"):
                self.files.mkdir("tests")
            self.files.pipe("tests/ready", b"ready")
            return True

    def folder(self, files=()):
        """A new one's address."""
        url = f"s3://tests/{next(_numbers)}"
        for name, content in dict(files).items():
            self.files.pipe_file(
                f"{url}/{name}", content.encode() if isinstance(content, str) else content
            )
        return url

    def tree(self, url):
        names = (
            name
            for name in self.files.find(url)
            if not name.endswith(("/", "_scanveil/report.html"))
        )
        return {name[len(url) - 4 :]: self.files.cat_file(name) for name in names}
