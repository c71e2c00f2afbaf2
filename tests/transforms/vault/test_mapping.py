import pytest
from scanveil.schemas import RunFailed
from scanveil.transforms.io.storage import Location
from scanveil.transforms.pseudonyms.keys import Key
from scanveil.transforms.pseudonyms.tokens import Pseudonymizer
from scanveil.transforms.vault import mapping
from scanveil.transforms.vault.vault import Vault
from support import KEY

key = Key(KEY.encode())


def table(values, length=16):
    make = Pseudonymizer(key, slug_length=length, exact_values=False)
    return mapping.to_table([make("HOSTNAME", value, value) for value in values])


def merged(folder, *tables):
    paths = [Location.of(folder / str(n)) for n in range(len(tables))]
    for path, part in zip(paths, tables, strict=True):
        with path.writing() as out:
            mapping.write_part(part, out)
    return [row for batch in mapping.merge_parts(paths) for row in batch.to_pylist()]


def test_parts_merge_range_by_range_into_distinct_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(mapping, "_ROWS_IN_MEMORY", 50)
    names = [f"host{n}" for n in range(600)]
    rows = merged(tmp_path, table(names[:400]), table(n.upper() for n in names[200:]))
    assert [row["hash"] for row in rows] == sorted(
        table(names + names[200:400])["hash"].to_pylist()
    )
    assert sum(row["canonical"] for row in rows) == 400


def test_a_collision_across_parts_is_found(tmp_path):
    with pytest.raises(RunFailed, match="collision"):
        merged(tmp_path, *(table([f"host{n}"], length=1) for n in range(17)))


def test_a_collision_with_an_earlier_run_leaves_the_vault_as_it_was(tmp_path):
    with Vault(tmp_path / "vault", key) as vault:
        stored = 0
        with pytest.raises(RunFailed, match="earlier one"):
            for stored in range(17):
                vault.merge([table([f"host{stored}"], length=1)])
        with vault.entries() as entries:
            assert len(entries) == stored
