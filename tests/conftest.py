import os
import shutil

import pytest
from hypothesis import HealthCheck, settings
from support import KEY, Command

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """No test sees the developer's key or vault."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("SCANVEIL_KEY", KEY)
    monkeypatch.setenv("SCANVEIL_STATE", str(home / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    # Without credentials, no test can reach a store that it has not started.
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("ANON_SECRET_KEY", "ANON_SECRET_KEY_FILE", "SCANVEIL_DEBUG", "SCANVEIL_SITE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def scanveil(tmp_path, monkeypatch, capfd):
    """The command line, called in this process from an empty folder."""
    monkeypatch.chdir(tmp_path)
    return Command(monkeypatch, capfd)


@pytest.fixture(scope="session")
def default_model():
    """Downloads it, if this machine does not have it yet."""
    from scanveil.schemas.settings import DEFAULT_MODEL
    from scanveil.transforms.detect.ner.models import locate

    return locate(DEFAULT_MODEL)


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    from support.servers import Broker

    if not shutil.which("mvn"):
        pytest.skip("the broker needs Java and Maven")
    with Broker().running(tmp_path_factory.mktemp("kafka")) as running:
        yield running


@pytest.fixture(scope="session")
def seaweed(tmp_path_factory):
    from support.servers import WEED, Store

    if not os.access(WEED, os.X_OK):
        pytest.skip("`make store` installs SeaweedFS")
    with Store().running(tmp_path_factory.mktemp("store")) as running:
        yield running


@pytest.fixture
def store(seaweed, monkeypatch, _own_environment):
    for name, value in seaweed.variables.items():
        monkeypatch.setenv(name, value)
    return seaweed


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    from selenium import webdriver

    if not (driver := shutil.which("chromedriver")):
        pytest.skip("chromedriver is not on the PATH: run `make browser`")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or shutil.which("chromium-browser") or ""
    for flag in (
        *"headless disable-gpu disable-quic no-first-run disable-sync".split(),
        *"disable-background-networking disable-component-update".split(),
        "host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE localhost , EXCLUDE 127.0.0.1",
        f"user-data-dir={tmp_path_factory.mktemp('browser')}",
        *["no-sandbox"] * (os.geteuid() == 0),
    ):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome
