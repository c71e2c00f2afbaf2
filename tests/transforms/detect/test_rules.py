"""Each rule's own examples."""

import re

import pytest
from scanveil.transforms.detect.rule import RuleSet
from scanveil.transforms.detect.rules import BLOCK_RULES, PASSAGE_RULES, REPORT_RULES, URL_RULES
from scanveil.transforms.detect.rules.identifiers import FILE_PATH

RULES = (*BLOCK_RULES, *URL_RULES, *PASSAGE_RULES, *REPORT_RULES, FILE_PATH)


def marked(text, spans):
    for start, end, kind in sorted({span[:3] for span in spans}, reverse=True):
        text = f"{text[:start]}«{kind}:{text[start:end]}»{text[end:]}"
    return text


@pytest.mark.parametrize(
    ("rule", "example"),
    [pytest.param(r, e, id=f"{r.id}-{n}") for r in RULES for n, e in enumerate(r.examples)],
)
def test_example(rule, example):
    text = re.sub("«[A-Z_]+:|»", "", example)
    assert marked(text, RuleSet([rule]).find(text)) == example


def test_every_rule_has_its_own_id_and_finds_something():
    assert len({rule.id for rule in RULES}) == len(RULES)
    assert [rule.id for rule in RULES if "«" not in "".join(rule.examples)] == []
