"""What docs/formats.md says of the code."""

import re
import sys
from types import ModuleType

from scanveil.transforms.formats import signatures
from support import ROOT
from support.harness import IP, IP_TOKEN, constants, veil

PAGE = (ROOT / "docs/formats.md").read_text()


def test_the_example_format_works_once_it_is_registered(monkeypatch):
    opening, name = re.search(r'\(rb"(.*?)", "(\w+)"\)', PAGE).groups()
    module = ModuleType(f"{signatures.__package__}.{name}")
    exec(re.search(r"(?s)```python\n(.*?)```", PAGE)[1], module.__dict__)
    monkeypatch.setitem(sys.modules, module.__name__, module)
    with constants({"signatures._OPENINGS": [(opening.encode(), name)]}):
        result = veil(f"#settings\r\n# {IP}\r\npeer={IP}\r\npassword=Zx81-plover", "a.conf")
    assert result.format.name == "settings"
    assert (
        result.shapes == "#settings\r\n# <IP_ADDRESS>\r\npeer=<IP_ADDRESS>\r\npassword=<PASSWORD>"
    )
    assert result.records()[0] == {"name": "peer", "value": IP_TOKEN}
