import copy
import datetime
import ipaddress
import json
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from scanveil.schemas.errors import UnreadableInput
from scanveil.transforms.formats.values import edit_value
from support import token
from support.harness import IP, IP_TOKEN, engine, policy
from support.strategies import json_values, texts


class Value(NamedTuple):
    value: object

    def edit(self, editor):
        with editor.under(editor.settings.policy):
            return edit_value(self.value, editor)


def edited(value, fields=None):
    return engine(policy=policy(fields or {}, "detect")).run(Value(value))[0].output


@given(json_values(texts))
def test_only_the_identifier_changes_and_only_in_the_copy(value):
    before = copy.deepcopy(value)
    assert json.dumps(edited(value)) == json.dumps(value).replace(IP, IP_TOKEN)
    assert value == before


def test_other_types_are_scanned_or_known_to_be_harmless():
    day, price = datetime.date(2024, 3, 1), Decimal("1.10")
    value = (IP.encode(), ipaddress.ip_address(IP), np.array([IP]), day, price)
    assert edited(value) == (IP_TOKEN.encode(), IP_TOKEN, [IP_TOKEN], day, price)


def test_policies_apply():
    fields = {"a": "keep", "b": "drop", "v[k=yes]": {"force": "X"}}
    records = [{"a": IP, "b": 1, "v": 12.0, "k": "yes"}, {"v": 12}]
    assert edited(records, fields) == [{"a": IP, "v": token("X", "12"), "k": "yes"}, {"v": 12}]


def holding_itself():
    (value := []).append(value)
    return value


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({"a": {IP: 1}.keys()}, "holds a dict_keys"),
        ({"a": IP.encode("utf-16")}, "holds binary data"),
        ({"ana@vexlor.com": 1, "ana@VEXLOR.com": 2}, "two keys get the same token"),
        (holding_itself(), "nested deeper"),
    ],
)
def test_what_cannot_be_scanned_is_rejected(value, cause):
    with pytest.raises(UnreadableInput, match=cause):
        edited(value)
