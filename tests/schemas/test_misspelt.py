"""A rule that misses its field by a little is an error, and nothing is published."""

from pathlib import Path

import pandas as pd
import pytest
from scanveil.schemas import Settings, UsageError
from scanveil.transforms import Veil
from support import tree, write
from support.pipelines import pseudonymized
from support.texts import veil_record

RECORD = {"custodian": "x", "Dono do Serviço": "x", "asset": {"serial_number": "x"}, "src_ip": ""}


def policy(rule, **more):
    return {"fields": {rule: "drop", **more}}


@pytest.mark.parametrize(
    "rule",
    [
        *("custodain", "custodians", "dono_do_servico", "serial_number", "asset.serialnumber"),
        *("assset.serial_number", "**.serail_number", "assets", "custodain[kind=a]"),
    ],
)
def test_a_near_miss_is_refused(rule):
    with pytest.raises(UsageError, match="nearly that name"):
        veil_record(RECORD, policy=policy(rule))


@pytest.mark.parametrize(
    "rule", ["cookie", "dst_ip", "asset.model", "custodian[kind=a]", "**.pass*"]
)
def test_a_field_that_is_simply_absent_is_none(rule):
    assert veil_record(RECORD, policy=policy(rule)) == RECORD


def test_a_rule_for_the_other_field_settles_it():
    assert veil_record(RECORD, policy=policy("custodians", custodian="detect")) == RECORD


def test_every_entry_point_refuses(scanveil):
    write({"p.yaml": "fields: {custodain: drop}"}, ".")
    write({"job.yaml": "{inputs: [in], output: set, strategy: regex, policy: p.yaml}"}, ".")
    result = scanveil.regex({"a.csv": "custodian\nx\n"}, "--policy", "p.yaml", status=2)
    assert "`custodain` matches no field" in result.err
    scanveil("refresh", "job.yaml", status=2)
    assert (tree("out"), Path("set/latest").exists()) == ({}, False)
    with pytest.raises(UsageError, match="nearly"):
        Veil(Settings(strategy="regex", policy="p.yaml")).frame(pd.DataFrame({"custodian": ["x"]}))
    with pytest.raises(Exception, match="nearly"):
        pseudonymized([RECORD], policy=policy("custodain"))

    scanveil.regex({"b.csv": "custodain,n\nx,1\n"}, "--policy", "p.yaml")
    assert Path("out/b.csv").read_text() == "n\n1\n"
