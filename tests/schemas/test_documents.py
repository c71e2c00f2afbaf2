import pytest
from scanveil.schemas.documents import Document
from scanveil.schemas.errors import UsageError


@pytest.mark.parametrize(
    ("bom", "codec"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
@pytest.mark.parametrize(
    ("name", "text"), [("a.yaml", "brand: Açaí\r\n"), ("a.json", '{\r\n\t"brand": "Açaí"}')]
)
def test_settings_saved_by_notepad(tmp_path, bom, codec, name, text):
    (tmp_path / name).write_bytes((bom + text).encode(codec))
    assert Document(tmp_path / name).data == {"brand": "Açaí"}


def test_a_code_page_is_refused_and_not_guessed(tmp_path):
    (tmp_path / "a.yaml").write_bytes("brand: Açaí".encode("cp1252"))
    with pytest.raises(UsageError, match="Save it as UTF-8"):
        Document(tmp_path / "a.yaml")
