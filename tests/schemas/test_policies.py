import json

import pytest
from scanveil.schemas import UsageError
from scanveil.schemas.policies import load_policy, recognize, template, template_names
from scanveil.schemas.policy import Policy


def action(policy, path, context=None, markup=False):
    rule = policy.decide(tuple(path.split("/")), context or {}, markup=markup).rule
    return " ".join((rule.action, *rule.types))


@pytest.mark.parametrize(
    ("path", "context", "expected"),
    [
        ("asset/name", None, "force HOSTNAME"),
        ("ASSET/Name", None, "force HOSTNAME"),
        ("asset.name", None, "force HOSTNAME"),
        ("plugin/cve/id", None, "keep"),
        ("plugin/output", None, "rules"),
        ("a/b/c/cookie", None, "drop"),
        ("x/one/ip", None, "force IP_ADDRESS"),
        ("x/one/two/ip", None, "detect"),
        ("tag", {"name": "host-fqdn"}, "force HOSTNAME"),
        ("tag", {"name": "os"}, "detect"),
        ("unlisted", None, "detect"),
    ],
)
def test_the_nearest_rule_decides(path, context, expected):
    fields = {
        "asset.name": {"force": "hostname"},
        "plugin": "keep",
        "plugin.output": "rules",
        "**.cookie": "drop",
        "x.*.ip": {"force": "IP_ADDRESS"},
        "tag[name=host-*|netbios]": {"force": "HOSTNAME"},
    }
    assert action(Policy.model_validate({"fields": fields}), path, context) == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.yaml", "fields:\n  a: keep\n  b: hide\n", "line 3: expected detect, rules"),
        ("p.yaml", "name: x\nfeilds: {}\n", "line 2: unknown setting"),
        ("p.yaml", "fields:\n  a: drop\n  a: keep\n", "line 3: this key is given twice"),
        ("p.yaml", "fields:\n  *.a: keep\n", "line 2: not valid YAML"),
        ("p.yaml", "types:\n  PORT: prefix-preserving\n", "line 1: prefix-preserving is for"),
        ("p.json", '{"fields": {\n"a": "keep",\n"b": {"force": "?"}}}', "line 3: an entity type"),
        ("p.json", '{"fields":\n{,}}', "line 2: not valid JSON"),
        ("p.json", '{"force_anonymize": {\n"IP": {}}}', "line 2: `entity_type` is missing"),
    ],
)
def test_errors_point_at_the_line(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(UsageError, match=message):
        load_policy(tmp_path / name)


def anonshield(tmp_path, **config):
    (tmp_path / "c.json").write_text(json.dumps(config))
    return load_policy(tmp_path / "c.json")


def test_anonshield_lists_leave_other_fields_in_clear(tmp_path):
    forced = {
        "a.*.v": {"entity_type": "ORGANIZATION"},
        "t/s/r/h[@ip]": {"entity_type": "IP_ADDRESS"},
    }
    policy = anonshield(tmp_path, force_anonymize=forced, fields_to_anonymize=["note"])
    assert action(policy, "a/v") == "force ORGANIZATION"
    assert action(policy, "r/s/t/h/@ip", markup=True) == "force IP_ADDRESS"
    assert action(policy, "note/deep") == "detect"
    assert action(policy, "notes") == "keep"


def test_anonshield_exclusions_alone_leave_detection_on(tmp_path):
    policy = anonshield(tmp_path, fields_to_exclude=["a"])
    assert [action(policy, path) for path in ("a/b", "ab")] == ["keep", "detect"]


@pytest.mark.parametrize("name", template_names())
def test_a_template_loads_and_keeps_nothing_unread(name):
    policy = template(name)
    assert policy.name == name
    assert "keep" not in {policy.default, *(rule.action for rule in policy.fields.values())}


def test_auto_recognizes_openvas():
    assert recognize([("IP",), ("nvt name",), ("NVT OID",)]).name == "openvas"
    assert recognize([("IP",), ("Name",)]).name == "generic"
