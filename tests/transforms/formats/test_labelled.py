"""A labelled value goes, however the file is laid out. «These» must go, and all else must stay."""

import csv
import datetime
import io
import json
import re

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scanveil.schemas.policies import template
from support import token
from support.harness import policy, veil
from support.texts import veil_record


def given(marked):
    return re.sub("[«»]", "", marked)


def expected(marked):
    return re.sub("(?s)«.*?»", "«»", marked)


def blanked(text):
    return re.sub(r"\[[A-Z_]+_[0-9a-f]{16}\]", "«»", text)


def workbook(rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([None if cell == "" else cell for cell in row])
    book.save(out)
    return out.getvalue()


def cells(data):
    return [list(row) for row in openpyxl.load_workbook(io.BytesIO(data)).active.values]


FILLER = "".join(f"{n},open,7.{n}\n" for n in range(14))
CREDENTIALS = "host,user,password\n«lontra»,«ifontes»,«marbletable»\n«tatu»,«admin»,«summer»\n"
FORM = "Host,«lontra»\nUser,«ifontes»\nRack,north\nPassword,«summer»\nVersion,1.2.3.4\n"
TABLES = {
    "wide title": f"Report,Credential audit,Q3\n{CREDENTIALS}",
    "two titles": f"Report,Audit,Q3\nPrinted,2031-04-05,draft\n{CREDENTIALS}",
    "title over odd names": "Report,Audit,Q3\nRack,Tier,Password\nnorth,gold,«marbletable»\n",
    "captions above": f"Customer:,«Zorvia Foods»,\nPrepared by,«Odile Varn»,\n,,\n{CREDENTIALS}",
    "second table": f"id,status,score\n{FILLER}\nAccounts\n{CREDENTIALS}",
    "second table, no gap": f"id,status,score\n{FILLER}{CREDENTIALS}",
    "second table, odd names": f"id,status,score\n{FILLER}\nRack,Tier,Senha\nnorth,gold,«fraca1»\n",
    "narrow table first": "user,password\n«kim»,«summer»\n\nid,a,b,c,d,host\n1,2,3,4,5,«lontra»\n",
    "harmless second table": f"{CREDENTIALS}\nproduct,severity,version\nnginx,High,1.2.3.4\n",
    "repeated header": f"{CREDENTIALS}{CREDENTIALS}",
    "two header rows": f"Asset,Credentials,\n{CREDENTIALS}",
    "merged down": "Host,Credentials,\n,User,Password\n«lontra»,«ifontes»,«summer»\n",
    "label in upper row": "User,,Password,\nname,role,old,new\n«kim»,lead,«summer»,«winter»\n",
    "later column": ",,,\n,,host,user,password\n,,«lontra»,«ifontes»,«marbletable»\n",
    "form": FORM,
    "form under a title": f"Server sheet\n\n{FORM}",
    "form under a header": f"Field,Value\n{FORM}",
    "form under a table": f"id,status,score\n{FILLER}\n{FORM}",
    "form under credentials": f"{CREDENTIALS}\n{FORM}",
    "form in a later column": ",Host:,«lontra»\n\n,Admin password:,«summer»\n,Notes:,none\n",
    "form with remarks": "User,«ifontes»,on leave\nPassword,«marbletable»,must be changed\n",
    "form of headings": "Host,«lontra»\nType,Server\nUser,«kim»\nPassword,«summer»\n",
    "form of two lines": "Usuário,«ifontes»\nSenha,«fraca»\n",
    "pairs side by side": "Host,«lontra»,Port,«8443»\nUser,«ifontes»,Password,«summer»\n",
    "transposed": "host,«lontra»,«tatu»\nuser,«ifontes»,«kim»\npassword,«marbletable»,«summer»\n",
    "transposed under names": "Setting,Live,Staging\nTimeout,30,60\nDB password,«summer»,«fall»\n",
    "numbered form": "No,Topic,Answer\n1,Rack,north\n2,Password,«marbletable»\n",
    "values like labels": f"{CREDENTIALS}\n«anta»,«user»,«password»\n«paca»,«kim»,«winter»\n",
    "default logins": "user,password\n«app»,«app»\n«dbuser»,«secret»\n«operator»,«service»\n"
    "«testuser»,«mypassword»\n«kim»,«!@#$%^»\n«lee»,«$ummer»\n",
    "form of odd captions": "Hostname,«lontra»\nRack,12\nFloor,third\nRoot password,«summer»\n",
    "form of one line": "Password,«marbletable»\n",
    "table to the right": "id,status,score,,,\n"
    + FILLER.replace("\n", ",,,\n")
    + "1,open,7,,User,Password\n2,open,8,,«ifontes»,«summer»\n",
    "form to the right": "id,os,score,,,\n1,bsd,7,,Password,«marbletable»\n2,bsd,8,,Rack,north\n",
    "counts": "Category,Q1,Q2\nPassword,12,15\nServer,3,4\nTokens,400000,2\n",
    "roles": "name,role,dept\nAudit,user,Qzlabs\nSales,member,Qzlabs\n",
    "findings": "Finding,Severity\nWeak password,High\nDefault account,Low\nOpen port,7.5\n",
    "methods": "method,result,tries\npassword,Accepted,1\ntoken,Failed,3\npassword,Failed,2\n",
    "ids": "ssn,Passport No.,national_id,bank_account,date_of_birth,date\n"
    "«078-05-1120»,«X1234567»,«AB 12 34 56 C»,«0012345-6»,«5 April 1984»,2031-04-05\n"
    "n/a,none,,unknown,,2031-04-06\n",
    "translated ids": "Geburtsdatum,Pasaporte,Codice fiscale,Kontonr.,N° de sécurité sociale\n"
    "«05.04.1984»,«PAA123456»,«RSSMRA84D05H501Z»,«417164300»,«1 84 04 75 123 456 78»\n",
    "scripts": "Owner,Username\n«山田 太郎»,«山田»\n«Иван Петров»,«ипетров»\n"
    "«محمد علي»,«محمد»\n«สมชาย ใจดี»,«สมศักดิ์»\n«राहुल शर्मा»,«राहुल»\n",
    "odd passwords": "user,password\n«a1»,«<abc>»\n«a2»,«/etc/x»\n«a3»,«hidden»\n«a4»,****\n"
    "«a5»,<redacted>\n«a6»,N/A\n«a7»,\n«a8»,${DB_PASS}\n«a9»,[hidden]\n«b1»,<your password>\n",
    "weak evidence": f"id,status,score\n{FILLER}\nRack,Tier,Senha\nnorth,gold,«window»\n",
    "checklist": "check,result\nPassword,Weak\nFirewall,Enabled\n",
    "pairs from the first row": "Host,«paca»,User,«vlima»\nOS,Debian,Password,«lantern»\n",
    "birth in parts": "birth_year,birth_month,Day of birth,year\n«1981»,«11»,«3»,2031\n",
    "birth under a group": "id,Date of birth,,\n,Year,Month,Day\n7,«1981»,«May»,«3»\n",
    "token look-alikes": "user,password\n«kim»,«PASSWORD_12345678»\n«lee»,«[PASSWORD_12345678]»\n",
}


@pytest.mark.parametrize("size", [1, 1 << 20])
@pytest.mark.parametrize("name", TABLES)
def test_a_table_as_csv(name, size):
    out = veil(given(TABLES[name]), "t.csv", piece=size).text
    assert blanked(out) == expected(TABLES[name])
    assert veil(out, "t.csv").text == out


@pytest.mark.parametrize("name", TABLES)
def test_a_table_as_xlsx(name):
    out = veil(workbook(csv.reader(io.StringIO(given(TABLES[name])))), "t.xlsx").data
    wanted = workbook(csv.reader(io.StringIO(expected(TABLES[name]))))
    assert blanked(str(cells(out))) == str(cells(wanted))


@pytest.mark.parametrize("size", [1, 1 << 20])
@pytest.mark.parametrize(
    "marked",
    [
        '[["host", "user", "password"], ["«lontra»", null, "«summer»"], ["«tatu»", {}, "«fall»"]]',
        '[["Audit"], ["Owner", "Rack"], ["«Odile Varn»", "north"], [],'
        ' ["ssn", "user"], ["«078051120»", "«kim»"]]',
        '{"columns": ["n", "host"], "index": [0, 1], "data": [[1, "«lontra»"], [2, "«tatu»"]]}',
        '{"data": [["«lontra»", "north"], ["«tatu»", "south"]], "headers": ["host", "rack"]}',
        '{"t": [{"columns": [{"name": "Account", "type": "string"}], "rows": [["«kim»"]]},'
        ' {"columns": [{"name": "Level", "type": "string"}], "rows": [["fine"]]}]}',
        '{"headers": [["X-Api-Key", "«marbletable»"], ["Accept", "text/html"]]}',
        '{"users": [["«alice»"], ["«bruno»"]], "line": [[1.5, 2], [3, 4]]}',
    ],
)
def test_a_table_as_arrays(marked, size):
    assert blanked(veil(given(marked), "a.json", piece=size).text) == expected(marked)
    assert blanked(json.dumps(veil_record({"x": json.loads(given(marked))})["x"])) == expected(
        marked
    )


@pytest.mark.parametrize(("name", "shape"), [("a.json", "[%s]"), ("a.jsonl", "%s")])
def test_a_header_reaches_the_arrays_of_later_blocks(name, shape):
    rows = ['["rack", "password"]', *(f'["north", "«summer{n}»"]' for n in range(30))]
    marked = shape % ("\n" if name.endswith("l") else ",").join(rows)
    assert blanked(veil(given(marked), name, piece=90, block=90).text) == expected(marked)


def test_a_dropped_column_of_arrays_is_emptied():
    text = '{"columns": ["rack", "note"], "rows": [["north", "x"], ["south", 7]]}'
    out = veil(text, "a.json", policy=policy({"note": "drop"}, "detect")).text
    assert json.loads(out)["rows"] == [["north", ""], ["south", None]]


def test_records_take_the_names_of_their_own_table():
    text = "Audit\nid,status\n1,open\n\nproduct,severity,version\nnginx,High,1.2\n"
    wanted = [
        {"id": "1", "status": "open"},
        {"product": "nginx", "severity": "High", "version": "1.2"},
    ]
    assert veil(text, "t.csv").records() == wanted
    assert veil(workbook(csv.reader(io.StringIO(text))), "t.xlsx").records() == wanted


@pytest.mark.parametrize(
    "marked",
    [
        "<t><row><cell>user</cell><cell>password</cell></row>"
        "<row><cell>«kim»</cell><cell>«summer»</cell></row></t>",
        "<t><thead><row><entry>Host</entry><entry>Status</entry></row></thead>"
        "<tbody><row><entry>«lontra»</entry><entry>fine</entry></row></tbody></t>",
        "<W><Table><Row><Cell><Data>Status</Data></Cell><Cell><Data>Password</Data></Cell></Row>"
        '<Row><Cell Index="2"><Data>«summer»</Data></Cell></Row></Table>'
        "<Table><Row><Cell><Data>nginx</Data></Cell><Cell><Data>fine</Data></Cell></Row></Table></W>",
        "<t><row><c>Rack</c><c>north</c></row><row><c>Password</c><c>«summer»</c></row></t>",
    ],
)
def test_a_table_as_xml(marked):
    assert blanked(veil(given(marked), "a.xml").text) == expected(marked)


def test_xml_is_recognized_by_fields_anywhere_in_the_file():
    text = f'<r>{"<a>1</a>" * 9000}<result><nvt oid="1.3"/></result></r>'
    assert veil(text, "a.xml").editor.tally.policies == {"openvas"}


def test_a_policy_follows_the_tables():
    rules = policy({"user": {"force": "X"}, "password": "drop"})
    text = "id,status\n1,open\n\nuser,password,role\nkim,summer,lead\n\nUser,lee\nPassword,fall\n"
    assert veil(text, "t.csv", policy=rules).shapes.startswith(
        "id,status\n1,open\n\nuser,role\n<X>,lead\n"
    )
    assert (
        veil("User,lee\nPassword,fall\n", "t.csv", policy=rules).shapes == "User,<X>\nPassword,\n"
    )


def test_a_value_in_another_code_page_goes_whole():
    marked = "Responsável,Usuário\n«João Conceição»,«jconceição»\n«Élio Mário Sé»,«ávila»\n"
    out = veil(given(marked).encode("cp850"), "t.csv").data
    assert blanked(out.decode("cp850")) == expected(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "api_key: >-\n  «marbletable»\nmode: >-\n  fast\n",
        "db:\n  password: |2+ # set by hand\n    «one\n    two»\n  timeout: 30\n",
        "token: &t «marbletable»\nother: *t\n",
        "password: !!str &p '«a b»'\nsecret: !vault |\n  «6338 6462»\n",
        "x: &pw «marbletable»\ndb:\n  password: *pw\n",
        "db: {password: «marbletable»}\n",
        "db: {user: «kim»,password: «two words», opts: {tls: on}, pwd: «x1» }\n",
        "- {host: «lontra», token: &t «marbletable»}\n- {mode: fast}\n",
        "passwords: [«summer», '«a, b»',\n  «winter»]\nsteps: [build, test]\n",
        "users:\n- «alice»\n- «bob»  # lead\n- &c '«carol»'\nversions:\n- 1.2.3\n",
        "api_keys:\n  - «marbletable»\n  - >-\n    «otherthing9»\nretries: 3\n",
        "users:\n  - name: «alice»\n    shell: zsh\n    groups:\n      - wheel\n",
        "passwords:\n  first: «marbletable»\n",
        "password:\n  «marbletable»\nport_policy: strict\n",
        'password: "«first half\n  second half»"\n',
        "password: «zorvia & sons#1 rule» # old\n",
        "password:\r\n  min_length: 12\r\napi_key: >-\r\n  «marbletable»\r\n",
        "usage:\n  tokens: 1532\n  users: 15\nsecrets:\n  - db_password\n",
        "[db]\npwd = «two words»\nmode = read only\n",
        "[db]\nPassword = «it's 2 good!» ; old\nowner = «Odile Varn»\nuser = «kim»\n",
        "[db]\npassword : «this or (that)\n  and more»\n  \nmode = a or b\n",
        "DB_PASSWORD=«two words»\nMODE=read only\n",
        "password = input(prompt) or fallback\n",
        "SSN: «078-05-1120», DOB: «5 April 1984», passport no: «X1234567» was checked\n",
        "owner: «山田 太郎»\nuser: «山田 花子»\n",
        "? password\n: «marbletable»\n? mode\n: fast\n",
        "password: '«it''s marble»'\n",
        "password: «hidden»\ndb_pass = «/etc/x»\nPWD=/tmp\nPassword: required\n",
        f"Report,Audit\n{CREDENTIALS}",
        "birth:\n  y: «1974»\n  month: «6»\nrelease:\n  year: 2020\n",
        "password:\n  old: «pepper»\n  expires: never\n",
        "password=«PASSWORD_12345678» retries=3\n",
    ],
)
def test_settings(marked):
    out = veil(given(marked), "settings.conf").text
    assert blanked(out) == expected(marked)
    assert veil(out, "settings.conf").text == out


@pytest.mark.parametrize("size", [5, 23, 40])
def test_a_list_is_not_cut_from_its_key(size):
    marked = "mode: fast\nusers:\n- «alice»\n- «bruno»\n- «carol»\n- «dunja»\nretries: 3\n"
    assert blanked(veil(given(marked), "a.yaml", piece=size, block=size).text) == expected(marked)


def test_json_lists_under_plural_keys():
    marked = """{"users": ["«alice»"], "apiKeys": ["«marbletable»"], "senhas": [["«fraca»"]],
        "userList": ["«kim»"], "owners": ["«Odile Varn»"], "passwords": {"x": "«tatubola»"},
        "tokens": 1532, "accounts": "12", "versions": ["1.2.3"], "status": ["open"]}"""
    assert blanked(veil(given(marked), "a.json").text) == expected(marked)


def test_typed_dates_and_numbers():
    born, seen = datetime.date(1984, 4, 5), datetime.datetime(2031, 4, 5)
    record = {"dob": born, "birth_date": seen.replace(1984), "ssn": 78051120, "seen": seen, "n": 7}
    wanted = ["«»", "«»", "«»", seen, 7]

    def masked(values):
        return [blanked(value) if isinstance(value, str) else value for value in values]

    pq.write_table(pa.Table.from_pylist([record]), table := io.BytesIO())
    out = pq.read_table(io.BytesIO(veil(table.getvalue(), "a.parquet").data))
    assert masked(out.to_pylist()[0].values()) == wanted
    assert masked(veil_record(record).values()) == wanted
    assert masked(cells(veil(workbook([record, record.values()]), "a.xlsx").data)[1]) == wanted


def test_a_forced_look_alike_goes_and_a_token_stays():
    real = token("PASSWORD", "x")
    out = veil(f"a\nPASSWORD_12345678\n{real}\n", "t.csv", policy=policy({"a": {"force": "X"}}))
    assert out.text == f"a\n{token('X', 'PASSWORD_12345678')}\n{real}\n"


@pytest.mark.parametrize("label", ["password", "api_key", "user", "host"])
@pytest.mark.parametrize("value", ["marbletable", "zorviament", "lontraness"])
def test_a_name_that_ends_like_a_word_goes_everywhere(label, value):
    out = veil_record({label: value, "note": f"we tried {value} on a reachable table"})
    assert blanked(out["note"]) == "we tried «» on a reachable table"


ATTRIBUTES = [{"type": "target-org", "value": "Zorvia"}, {"type": "btc", "value": "1Fake"}]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_a_template_is_recognized_by_fields_anywhere_in_the_file(name):
    filler = [{"type": "counter", "value": "1"}] * 5000
    event = {"Event": {"Attribute": ATTRIBUTES + filler, "Orgc": {"name": "Quill"}, "z": filler}}
    out = veil(f"{json.dumps(event)}\n" * (1 + name.endswith("l")), name)
    assert out.editor.tally.policies == {"misp"}
    assert not re.search("Zorvia|1Fake|Quill", out.text)


def test_the_generic_policy_applies_what_is_unmistakable_in_templates():
    out = veil_record({"Attribute": ATTRIBUTES, "Orgc": {"name": "Quill"}, "query": "shoes"})
    assert not re.search("Zorvia|1Fake|Quill", str(out))
    assert out["query"] == "shoes"


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("nessus", "Description"),
        ("nessus", "NessusClientData_v2/Report/ReportHost/ReportItem/compliance-info"),
        ("tenable", "plugin/description"),
        ("wazuh", "rule/description"),
        ("suricata", "alert/signature"),
        ("misp", "Event/Tag/name"),
        ("qualys", "Solution"),
        ("qualys", "Title"),
        ("openvas", "report/results/result/notes/note/text"),
        ("openvas", "report/results/result/overrides/override/text"),
        ("openvas", "report/results/result/nvt/comment"),
        ("openvas", "report/task/target/comment"),
        ("burp", "issues/issue/issueBackground"),
        ("zap", "site/alerts/desc"),
    ],
)
def test_the_model_reads_what_a_site_can_write(name, path):
    assert template(name).decide(tuple(path.split("/")), {}, markup=False).rule.action == "detect"
