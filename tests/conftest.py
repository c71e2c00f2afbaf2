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
