import os

import pytest
from support.cluster import Standalone, kill


@pytest.fixture(scope="session")
def standalone(tmp_path_factory):
    if not {"FLINK_HOME", "SCANVEIL_FLINK_JAR"} <= os.environ.keys():
        pytest.exit("Run these tests with `make test-flink`, which sets up Flink.", returncode=2)
    with Standalone(tmp_path_factory.mktemp("flink")) as cluster:
        yield cluster


@pytest.fixture
def cluster(standalone):
    """Whole and idle, whatever the last test did to it."""
    standalone.mend()
    return standalone


@pytest.fixture
def apart(cluster, store, tmp_path):
    """Its workers reach the store, and nothing of the test's own folder."""
    for node in cluster.nodes:
        node.start_pool(hidden=tmp_path, **store.variables)
    cluster.mend()
    yield cluster
    for node in cluster.nodes:
        kill(node.pool)
