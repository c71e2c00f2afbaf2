import re
from pathlib import Path

from scanveil.transforms.formats.pdf import bindings

# An import contract cannot say this, since it sees another package only as a whole.
PRIVATE = re.compile(r"\bmupdf\b|\bJM_|\bpymupdf\._|\.this\b|\.m_internal|\.(?:pdf|fz)_\w+\(")


def test_only_one_module_uses_private_parts_of_pymupdf():
    modules = Path(bindings.__file__).parent.glob("*.py")
    assert [path.name for path in modules if PRIVATE.search(path.read_text())] == ["bindings.py"]
