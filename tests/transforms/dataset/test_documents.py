"""Documents, not dumps."""

import json
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scanveil.schemas import Settings
from scanveil.schemas.recipe import DEFAULT_TOKENIZER, Recipe
from scanveil.transforms import KeyRef
from scanveil.transforms.dataset import facts, tokenizer
from scanveil.transforms.dataset.documents import documents
from scanveil.transforms.dataset.rows import Rows
from scanveil.transforms.pseudonyms.keys import load_key
from support import shapes, write
from support.sets import WORDS, refresh, sentences
from tokenizers import Tokenizer

TOKEN = "[HOSTNAME_0123456789abcdef]"


@pytest.fixture(scope="module")
def gpt2():
    return Tokenizer.from_file(str(tokenizer.find(DEFAULT_TOKENIZER)))


@pytest.fixture
def made(gpt2):
    def rows(records, preset=None, **recipe):
        recipe = Recipe(**recipe).with_defaults(preset=bool(preset))
        maker = Rows(
            recipe, Settings(preset=preset), load_key(KeyRef.find()), gpt2, {}, lambda _: False, ()
        )
        found = documents(records, recipe.templates, by_line=True)
        return [row.columns for document in found for row in maker.of(document)]

    return rows


def lines(text):
    return [{"text": line} for line in text.split("\n")]


def test_a_report_is_cut_at_headings_and_never_inside_code_that_fits(made):
    code = "```sh\n# not a heading\n\n" + "curl -k example\n" * 12 + "```"
    parts = (
        f"## Finding {n}\n\n{a}\n\n{code}\n\n{b}"
        for n, (a, b) in enumerate(zip(sentences(9, 40), sentences(9, 70), strict=True))
    )
    report = "\n\n".join(parts)
    for limit in (128, 300):
        texts = [row["text"] for row in made(lines(report), max_tokens=limit)]
        assert "\n\n".join(texts) == report
        assert all(
            text.count("```") % 2 == 0 and not text.split("\n")[-1].startswith("##")
            for text in texts
        )
    assert all(text.startswith("## Finding") for text in texts)


PIECES = st.sampled_from(
    [*WORDS[:5], TOKEN, "\n", "\n\n", "# ", "```", ". ", " ", "漢字", "x" * 300]
)


@given(
    st.lists(PIECES, max_size=150).map("".join), st.booleans(), st.sampled_from([None, "training"])
)
def test_rows_hold_all_of_the_text_under_the_limit(made, gpt2, text, as_record, preset):
    records = [{"note": text, "n": "last"}] if as_record else lines(text)
    rows = made(records, preset, max_tokens=64, min_tokens=0)
    assert all(row["tokens"] == len(gpt2.encode(row["text"]).ids) <= 64 for row in rows)
    assert [row["position"] for row in rows] == list(range(len(rows)))
    wanted = f"note:{text}n:last" if as_record and text.strip() else "n:last" if as_record else text
    written = "[HOST_1]" if preset else TOKEN
    assert "".join("".join(row["text"] for row in rows).split()) == "".join(
        wanted.replace(TOKEN, written).split()
    )
    assert sum(row["text"].count(written) for row in rows) == text.count(TOKEN)


def test_running_heads_and_page_numbers_go(made):
    bodies = sentences(7, 8)
    heads = ("Annual assessment", "3 RESULTS PER HOST")
    pages = [
        {"page": n, "text": f"{heads[n % 2]} {n}\nConfidential\n\n{body}\n\n- {n} -\n"}
        for n, body in enumerate(bodies, 1)
    ]
    (row,) = made(pages)
    assert row["text"] == "\n".join(bodies)
    assert made(pages[:1])[0]["text"].startswith(heads[1])


@pytest.mark.parametrize("subtype", ["plain", "html"])
def test_mail_reads_as_mail(scanveil, subtype):
    mail = EmailMessage()
    headers = {
        "Received": "from mx7.quorvex.lan",
        "From": "kim@quorvex.lan",
        "To": "soc@quorvex.lan",
    }
    for name, value in (
        headers | {"Date": "Tue, 03 Mar 2026 09:14:07 +0000", "Subject": "Help"}
    ).items():
        mail[name] = value
    body = "The server is down again, and nobody can sign in."
    mail.set_content(body if subtype == "plain" else f"<style>p{{}}</style><p>{body}</p>", subtype)
    mail.add_attachment("disk full\n", filename="out.txt")
    write({"a.eml": mail.as_bytes()})
    (row,) = refresh(scanveil)
    assert shapes(row["text"]) == (
        "From: <EMAIL_ADDRESS>\nTo: <EMAIL_ADDRESS>\nDate: Tue, 03 Mar 2026 09:14:07 +0000\n"
        f"Subject: Help\n\n{body}\n\nAttachment: out.txt\ndisk full"
    )
    assert (row["date"], row["language"]) == ("2026-03-03", "en")
    scanveil("verify", "set")


def test_the_preset_filters_boilerplate_and_short_rows(made):
    (body,) = sentences(1)
    notice = "This e-mail and its attachments are confidential.\nDelete it if it is not yours."
    text = f"Summary . . . . . . . . 2\n{body}\n\nSent from my phone\n\n{notice}"
    assert [row["text"] for row in made(lines(text), "training")] == [body]
    assert made(lines(text))[0]["text"] == text
    assert not made(lines("ok"), "training")


@pytest.mark.parametrize(
    ("line", "stays"),
    [
        ("This message asks the finance team to open a confidential invoice.", True),
        ("This e-mail contains a confidential invoice with a macro.", True),
        ("Esta mensagem pede que se abra uma fatura confidencial.", True),
        ("Unsubscribe links in the mail lead to a credential harvester.", True),
        ("This message may contain privileged or confidential information.", False),
        ("This email and any files are strictly confidential and intended for you.", False),
        ("Esta mensagem pode conter informações confidenciais.", False),
        ("Diese E-Mail enthält vertrauliche und/oder geschützte Informationen.", False),
        ("Ce message et ses pièces jointes sont confidentiels.", False),
        ("Unsubscribe: [URL_0123456789abcdef]", False),
    ],
)
def test_a_finding_about_a_mail_is_no_boilerplate(made, line, stays):
    (body,) = sentences(1)
    (row,) = made(lines(f"{body}\n\n{line}"), "training")
    assert (row["text"] != body) == stays


def test_only_the_languages_asked_for_stay(made):
    texts = [
        "O servidor foi reiniciado ontem à noite, e ninguém consegue entrar.",
        *sentences(1),
        "7",
    ]
    records = [{"note": text} for text in texts]
    assert [row["language"] for row in made(records)] == ["pt", "en", "und"]
    assert [row["position"] for row in made(records, keep_languages="PT")] == [0]


def test_a_template_chooses_and_orders_fields(made):
    template = {"each": "data.tickets", "fields": {"Title": ["title", "name"], "Body": "Long Text"}}
    ticket = {"id": 7, "long_text": "<p>Disk &amp; fan.</p><p>Both.</p>", "name": "Broken"}
    records = [{"data": {"tickets": [ticket, {"id": 8}]}}, {"other": 1}]
    rows = made(records, templates=[template])
    assert [row["text"] for row in rows] == [
        "Title: Broken\nBody: Disk & fan.\nBoth.",
        "id: 8",
        "other: 1",
    ]
    assert json.loads(rows[0]["record"]) == ticket


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Mon Jan 26 10:42:05 2026 UTC", "2026-01-26"),
        ("on March 3, 2026 and 2025-01-01", "2026-03-03"),
        ("2026/11/12 08:40", "2026-11-12"),
        ("03/04/2026", None),
        ("14/03/2026 07:41", "2026-03-14"),
        ("3/14/2026 7:41 AM", "2026-03-14"),
        ("2026-13-45 and version 10.12.2019.4", None),
    ],
)
def test_a_date_is_read_only_where_it_is_plain(text, day):
    assert facts.date_in(text) == day
