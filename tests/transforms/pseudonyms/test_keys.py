"""A key that is mistyped or easy to guess starts no work."""

import os
import secrets
from pathlib import Path

import pytest
from scanveil.schemas import UsageError
from scanveil.transforms import KeyRef, Pseudonymize, Veil
from scanveil.transforms.pseudonyms.keys import Key
from support import KEY

WEAK = ["a" * 42, "ab" * 21, "password" * 5, "1234567890" * 4, "test-key-" + "0" * 32]


@pytest.mark.parametrize("secret", [*WEAK, "abcdefghijklmnopqrstuvwxyz012345"])
def test_a_guessable_key_is_refused(scanveil, monkeypatch, secret):
    monkeypatch.setenv("SCANVEIL_KEY", secret)
    for options in ((), ("--in-memory",)):
        assert "could be guessed" in scanveil.regex({"a.txt": "x"}, *options, status=2).err
    assert not Path(os.environ["SCANVEIL_STATE"]).exists()


def test_random_keys_and_pass_phrases_pass():
    for secret in (KEY, *(secrets.token_hex(16) for _ in range(500))):
        assert Key(secret.encode()).refuse_if_guessable() is None


def test_a_guessable_key_that_has_a_vault_goes_on_working(scanveil, monkeypatch):
    monkeypatch.setenv("SCANVEIL_KEY", WEAK[0])
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(Key, "refuse_if_guessable", lambda _: None)
        scanveil("vault", "init")
    scanveil.regex({"a.txt": "10.20.4.17"})
    assert scanveil("reveal", "out/a.txt").out == "10.20.4.17"


def test_a_mistyped_key_starts_no_second_vault(scanveil, monkeypatch):
    scanveil.regex({"a.txt": "x"})
    monkeypatch.setenv("SCANVEIL_KEY", KEY + "!")
    assert "vault init" in scanveil.regex({}, "--overwrite", status=2).err
    for start in (Veil, lambda: Pseudonymize(key=KeyRef.find())):
        with pytest.raises(UsageError, match="Wrong key"):
            start()
    assert len(list(Path(os.environ["SCANVEIL_STATE"]).iterdir())) == 1
    scanveil("vault", "init")
    scanveil.regex({}, "--overwrite")
