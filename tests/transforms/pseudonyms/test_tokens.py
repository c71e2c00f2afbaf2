import ipaddress
import pickle

import pytest
from scanveil.schemas import RunFailed, UsageError
from scanveil.transforms import KeyRef
from scanveil.transforms.pseudonyms.addresses import CryptoPan
from scanveil.transforms.pseudonyms.keys import Key, load_key
from scanveil.transforms.pseudonyms.tokens import Pseudonymizer, open_original
from support import KEY, token


def pseudonym(kind, value, *, key=KEY, length=16, exact=False):
    make = Pseudonymizer(Key(key.encode()), slug_length=length, exact_values=exact)
    return make(kind, value, value)


@pytest.mark.parametrize(
    ("value", "kind", "length", "slug"),
    [
        (
            "10.0.0.1",
            "IP_ADDRESS",
            64,
            "_eab9eb0474a397e0c2e69c16ef9396f216d674d6f52a80ecdd6206119b1ce19c",
        ),
        (" Web   01\n.Example ", "HOSTNAME", 10, "_8561a2165b"),
        ("João Ávila", "HOSTNAME", 10, "_c394e10923"),
        ("Alice Smith", "PERSON", 8, "_eeb996f3"),
        ("10.0.0.1", "IP_ADDRESS", 0, ""),
    ],
)
def test_exact_values_give_anonshields_tokens(value, kind, length, slug):
    row = pseudonym(kind, value, key="test-key", length=length, exact=True)
    assert row.token == f"[{kind}{slug}]"


@pytest.mark.parametrize(
    ("kind", "spelt", "hashed"),
    [
        ("HOSTNAME", "DB.Zorvia.Example.", "db.zorvia.example"),
        ("IP_ADDRESS", "2001:0DB8:0:0:0:0:0:1", "2001:db8::1"),
        ("IP_ADDRESS", "010.001.002.003", "10.1.2.3"),
        ("MAC_ADDRESS", "001B.4411.3AB7", "00:1b:44:11:3a:b7"),
        ("URL", "HTTP://Zorvia.Example/Path", "http://zorvia.example/Path"),
        ("PERSON", "Joa\u0303o  Lins", "João Lins"),
        ("BR_CPF", "111.444.777-35", "11144477735"),
    ],
)
def test_a_value_has_one_token_however_it_is_spelt(kind, spelt, hashed):
    assert pseudonym(kind, spelt).token == token(kind, hashed)


def test_a_password_equal_to_a_user_name_does_not_show():
    assert pseudonym("PASSWORD", "kim").slug != pseudonym("USERNAME", "kim").slug
    assert pseudonym("PASSWORD", "kim", exact=True).token == token("PASSWORD", "kim")


def test_an_original_opens_only_with_its_key():
    row = pseudonym("PERSON", "Zoë")
    assert open_original(Key(KEY.encode()), row.original, row.hash) == "Zoë"
    with pytest.raises(RunFailed):
        open_original(Key(b"another"), row.original, row.hash)


def test_a_key_cannot_be_pickled():
    with pytest.raises(TypeError):
        pickle.dumps(load_key(KeyRef.find()))


def test_a_worker_with_another_key_refuses(monkeypatch):
    reference = KeyRef.find()
    monkeypatch.setenv("SCANVEIL_KEY", KEY + "!")
    with pytest.raises(RunFailed, match="not the job's key"):
        load_key(reference)


def test_a_short_key_is_refused_unless_it_is_anonshields(monkeypatch, caplog):
    monkeypatch.setenv("SCANVEIL_KEY", "short")
    with pytest.raises(UsageError, match="fewer than 32"):
        KeyRef.find()
    monkeypatch.delenv("SCANVEIL_KEY")
    monkeypatch.setenv("ANON_SECRET_KEY", "test-key")
    assert load_key(KeyRef.find()).secret == b"test-key"
    assert "fewer than 32" in caplog.text


# The key and the first addresses of the sample trace that comes with Crypto-PAn 1.0.
CRYPTO_PAN_KEY = [
    21,
    34,
    23,
    141,
    51,
    164,
    207,
    128,
    19,
    10,
    91,
    22,
    73,
    144,
    125,
    16,
    216,
    152,
    143,
    131,
    121,
    121,
    101,
    39,
    98,
    87,
    76,
    45,
    42,
    132,
    34,
    2,
]


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("128.11.68.132", "135.242.180.132"),
        ("129.118.74.4", "134.136.186.123"),
        ("130.132.252.244", "133.68.164.234"),
        ("141.223.7.43", "141.167.8.160"),
    ],
)
def test_crypto_pan_gives_the_published_addresses(address, expected):
    assert str(CryptoPan(bytes(CRYPTO_PAN_KEY))(ipaddress.ip_address(address))) == expected
