import pytest
from support import shapes
from support.texts import veil

PENTEST = {"policy": "pentest", "style": "token"}


@pytest.mark.parametrize(
    ("brand", "text", "expected"),
    [
        (
            "Zórvia Trust",
            "ZORVIA, zorvia-trust, myZorviaTrustApp, Zorvia%20Trust",
            "<BRAND>, <BRAND>, my<BRAND>App, <BRAND>",
        ),
        ("SafeQuill", "Safe Quill keeps a quill safe", "<BRAND> keeps a quill safe"),
        ("Delta", "Delta, DeltaPay, deltas", "<BRAND>, <BRAND>Pay, deltas"),
        (
            "Zorvia",
            "ZRV-INC-17 in zrvauth, TLP-AMBER-X",
            "<BRAND>-INC-17 in <BRAND>auth, TLP-AMBER-X",
        ),
        ("Zorvia Quill Freight", "the ZQF portal", "the <BRAND> portal"),
    ],
)
def test_a_brand_goes_in_every_form(brand, text, expected):
    assert shapes(veil(text, brand=brand, **PENTEST)) == expected


@pytest.mark.parametrize(
    "evidence",
    [
        "api.zorvia.com",
        "com.zorvia.app",
        "X-Zorvia-Auth: 1",
        "# Test of Zorvia\n",
        "Client: Zorvia Ltd",
        "ZORVIA-VULN-1",
    ],
)
def test_a_brand_is_inferred(evidence):
    assert shapes(veil(f"{evidence}\nThe ZorviaPay flow", **PENTEST)).endswith(
        "The <BRAND>Pay flow"
    )


@pytest.mark.parametrize(
    "text",
    [
        "10.1.2.3:8080, 127.0.0.1, 169.254.169.254, 8.8.8.8, 203.0.113.9, fe80::1",
        "CVE-2020-12345 CWE-79 https://owasp.org/Top10/ https://attacker.com/x.js",
        "alice@example.com, +1-555-0100, user=alice, api.vendor.example",
        "com.google.firebase.auth androidx.biometric org.bouncycastle.crypto X-Forwarded-For",
        "krbtgt:502:aad3b435b51404eeaad3b435b51404ee:31d6cfe0d16ae931b73c59d7e0c089c0:::",
    ],
)
def test_the_attack_stays(text):
    assert veil(text, **PENTEST) == text


def test_of_a_providers_host_only_the_tenant_goes():
    output = shapes(veil("https://zorv-logs.s3.eu-west-1.amazonaws.com/a", **PENTEST))
    assert output == "https://<HOSTNAME>.s3.eu-west-1.amazonaws.com/a"


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        ("PerchCourier/3.9 (iPhone; iOS 18)", "<BRAND>/3.9 (iPhone; iOS 18)"),
        ("ZorviaPay/2.4 CFNetwork/1496", "<BRAND>Pay/2.4 CFNetwork/1496"),
        ("Mozilla/5.0 (iPhone; CPU iPhone OS 17_5)", None),
        ("MobileSafari/604.1 CFNetwork/1496", None),
    ],
)
def test_an_app_is_named_by_its_user_agent(agent, expected):
    assert shapes(veil(agent, brand="Zorvia", **PENTEST)) == (expected or agent)
