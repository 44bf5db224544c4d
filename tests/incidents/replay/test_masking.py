import html
import json
import re
import unicodedata
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from incidents.replay.masking import Masker, read_identifiers
from pilots.lib.errors import UsageError

OWN = {"customer": ["Initech", "Initech Labs", "Müller & Co"], "initech hosts": ["db-7.corp"]}
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7madeUpMadeUp"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (
            "Initech Labs, INITECH_ID, Initech Labs",
            "[[CUSTOMER_1]], [[CUSTOMER_2]]_ID, [[CUSTOMER_1]]",
        ),
        ('"M\\u00fcller & Co" ?q=M%C3%BCller+%26+Co', '"[[CUSTOMER_1]]" ?q=[[CUSTOMER_2]]'),
        ("db-7.corp:5432", "[[ID_1]]:5432"),
        ("<pat+x@initech.example>, pat%40example.com.", "<[[EMAIL_1]]>, [[EMAIL_2]]."),
        ("from 192.0.2.7:443 to 192.0.2.70.", "from [[IP_1]]:443 to [[IP_2]]."),
        (
            "[2001:db8::1]:80 addr:2001:db8::2 ::ffff:192.0.2.1",
            "[[[IP_1]]]:80 addr:[[IP_2]] [[IP_3]]",
        ),
        ("postgres://app:p@ss@db/x", "postgres://[[SECRET_1]]@db/x"),
        ("DB_PASSWORD=hunter2 next", "DB_PASSWORD=[[SECRET_1]] next"),
        ('{"api_key": "two words", "n": 1}', '{"api_key": "[[SECRET_1]]", "n": 1}'),
        ('"pwd": "a\\"b\'c", "token": ""', '"pwd": "[[SECRET_1]]", "token": ""'),
        ('{\\"token\\":\\"abc\\",\\"n\\":1}', '{\\"token\\":\\"[[SECRET_1]]\\",\\"n\\":1}'),
        (
            "DB_PASS      = a SECRET_KEY_BASE=b",
            "DB_PASS      = [[SECRET_1]] SECRET_KEY_BASE=[[SECRET_2]]",
        ),
        ("next=%3Fpassword%3Dhunter2%26n%3D1", "next=%3Fpassword%3D[[SECRET_1]]%26n%3D1"),
        ("'Authorization' => 'Basic abc'", "'Authorization' => '[[SECRET_1]]'"),
        ('"Cookie":["id=abc"]', '"Cookie":["[[SECRET_1]]"]'),
        (f"\\nghp_{'a' * 36} \x1b[1mghp_{'b' * 36}", "\\n[[SECRET_1]] \x1b[1m[[SECRET_2]]"),
        ("100%db-7.corp", "100%[[ID_1]]"),
        ("STRIPE_KEY=x stripeKey: 'y'", "STRIPE_KEY=[[SECRET_1]] stripeKey: '[[SECRET_2]]'"),
        ("<password>x</password>", "<password>[[SECRET_1]]</password>"),
        ('<a:Token id="1">x y</a:Token>', '<a:Token id="1">[[SECRET_1]]</a:Token>'),
        ("<pwd>\n <![CDATA[x]]></pwd>", "<pwd>\n <![CDATA[[[SECRET_1]]]]></pwd>"),
        ('<p name="db.password">x</p>', '<p name="db.password">[[SECRET_1]]</p>'),
        ('<add key="ApiKey" value="x"/>', '<add key="ApiKey" value="[[SECRET_1]]"/>'),
        ('{"name":"DB_PASSWORD","value":"x"}', '{"name":"DB_PASSWORD","value":"[[SECRET_1]]"}'),
        ('{"value": "x", "name": "A_TOKEN"}', '{"value": "[[SECRET_1]]", "name": "A_TOKEN"}'),
        ("- name: A_KEY\n8:  value: x y\n", "- name: A_KEY\n8:  value: [[SECRET_1]]\n"),
        ("curl -u admin:x localhost", "curl -u [[SECRET_1]] localhost"),
        ("curl -su 'a:x y' --user=b:z", "curl -su '[[SECRET_1]]' --user=[[SECRET_2]]"),
        ("mysql -px shop", "mysql -p[[SECRET_1]] shop"),
        ("mysqldump -h db -p'x y' shop", "mysqldump -h db -p'[[SECRET_1]]' shop"),
        (
            "sshpass -p x ssh; redis-cli -a y",
            "sshpass -p [[SECRET_1]] ssh; redis-cli -a [[SECRET_2]]",
        ),
        ("GET /a?key=x&sig=y&n=1", "GET /a?key=[[SECRET_1]]&sig=[[SECRET_2]]&n=1"),
        ("?X-Amz-Signature=x 200", "?X-Amz-Signature=[[SECRET_1]] 200"),
        ("sessionid=x; JSESSIONID=y", "sessionid=[[SECRET_1]]; JSESSIONID=[[SECRET_2]]"),
        ("jdbc:oracle:thin:user/x@db:1521", "jdbc:oracle:thin:[[SECRET_1]]@db:1521"),
        ("as user/x@db, app:y@tcp(db)/a", "as [[SECRET_1]]@db, [[SECRET_2]]@tcp(db)/a"),
        ("password: a b c\r\nnext: 1", "password: [[SECRET_1]]\r\nnext: 1"),
        ("password = a b c\nnext = 1", "password = [[SECRET_1]]\nnext = 1"),
        (
            "token = a=b pwd = c pwd: 'd'",
            "token = [[SECRET_1]] pwd = [[SECRET_2]] pwd: '[[SECRET_3]]'",
        ),
        ('{"m":"password: a, b","n":1}', '{"m":"password: [[SECRET_1]]","n":1}'),
        ("run --token abc123 --fast", "run --token [[SECRET_1]] --fast"),
        ("Authorization: Basic bWFkZTp1cA==", "Authorization: [[SECRET_1]]"),
        ("got Bearer abcdefghijklmnop", "got Bearer [[SECRET_1]]"),
        (f"ghp_{'a' * 36} AKIA{'A' * 16}", "[[SECRET_1]] [[SECRET_2]]"),
        ("eyJhbGciOiJub25l.eyJzdWIiOiJ4In0.c2ln", "[[SECRET_1]]"),
        (f"12: {KEY_LINE}", "12: [[SECRET_1]]"),
        (
            f"-----BEGIN PRIVATE KEY-----\n{KEY_LINE}\nAb==\n-----END PRIVATE KEY-----",
            "-----BEGIN PRIVATE KEY-----\n[[SECRET_1]]\n[[SECRET_2]]\n-----END PRIVATE KEY-----",
        ),
    ],
)
def test_a_value_gets_a_stable_placeholder_that_can_be_put_back(text, masked):
    masker = Masker(OWN)
    assert masker.mask(text) == masked
    assert masker.mask(masked) == masked
    assert masker.unmask(masked) == text


@pytest.mark.parametrize(
    "shape",
    [
        *("DBPASS=§", "pass=§", "db.pass: §", '{"pass":"§"}', "dbPass: §", "DB_PW=§"),
        *("DB_PASSWORD_PROD=§", "STRIPE_KEY_LIVE=§", "API_KEYS=§", "password2=§"),
        *('"password_confirmation"=>"§"', "user[password]=§", "user%5Bpassword%5D=§"),
        *('env["API_KEY"] = "§"', '{"password":["§"]}', "password=b'§'", "pwd=SecretStr('§')"),
        "<name>db.password</name>\n<value>§</value>",
        '{"Name": "DB_PASSWORD", "Type": "SecureString", "Value": "§"}',
        "ParameterKey=DBPassword,ParameterValue=§",
        *('{"name":"Authorization","value":"Basic §"}', "[('password', '§')]"),
        *('["curl","-u","admin:§"]', "['mysql', '-uroot', '-p§']", "['a', '--password', '§']"),
        *("mysql -h db \\\n  -p§", "curl -b 'a=§'", "sqlcmd -U sa -P §", "keytool -storepass §"),
        *("_shop_session=§; Path=/", '"auth": "§"', "X-Auth: §", "https://§§@localhost/1"),
        *("Server=db;Password=a §;Database=b", "jdbc:sqlserver://db;password={a;§}"),
        *("IDENTIFIED BY '§'", "WITH PASSWORD '§'", 'setPassword("§")', "ENV DB_PASSWORD §"),
        *("requirepass §", "machine db login bob password §", "password: |\n  §\n  §\nnext: 1"),
        *("whsec_§§", "hf_§§§", "SG.§.§", "https://hooks.slack.com/services/T0/B0/§"),
    ],
)
def test_a_credential_is_masked_in_each_of_its_usual_shapes(shape):
    masker, text = Masker({}), shape.replace("§", "made7Up9word")
    masked = masker.mask(text)
    assert "made7" not in masked
    assert masker.mask(masked) == masked
    assert masker.unmask(masked) == text


@pytest.mark.parametrize(
    "text",
    [
        "TOKEN_TTL=30 MAX_TOKENS=4096 PASSWORD_MIN_LENGTH=8 SECRET_FILE=/run/a",
        "--- PASS: TestCart, bypass=1, Client(session=self.http_session, auth=None)",
        "PasswordError: too short",
        "2026-03-01T14:02:11.120Z v1.2.3 items[::2] Face::Add 999.1.1.1",
        "deploy 9da166957f5848b641231d485467f6140bca2bc0 sha256:" + "0a" * 32,
        "at /srv/app/node_modules/left-pad@1.3.0/index.js:12:7",
        "src/main/java/com/example/v2/billing/invoices/rendering/PDFInvoiceRenderer.java",
        "if token == other: raise KeyError('password')",
        "sorted(rows, key=len); Field(primary_key=True); KeyError: 'key'",
        "uses actions/checkout@v4, library/nginx@sha256:0a and scope/left@1.3.0",
        '{"name":"TIMEOUT","value":"30"}, mkdir -p a, mysql -p shop, sort -u a, status code=500',
    ],
)
def test_what_an_investigator_needs_is_left_alone(text):
    assert Masker(OWN).mask(text) == text


SPELLINGS = [
    str,
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text)[1:-1].replace("/", "\\/").replace("&", "\\u0026"),
    lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
    lambda text: repr(text.encode())[2:-1],
    lambda text: quote(text, safe=""),
    lambda text: quote(quote(text)),
    lambda text: quote(json.dumps(text)[1:-1]),
    quote_plus,
    html.escape,
    lambda text: html.escape(html.escape(text)),
    lambda text: quote_plus(html.escape(text)),
    lambda text: quote(text.replace("'", "''")),
    lambda text: text.replace("'", "''"),
    lambda text: unicodedata.normalize("NFD", text),
]


@pytest.mark.parametrize(
    "value",
    [
        "Müller & Co",
        "İzmir Bank",
        "Straße/9",
        "O'Neil",
        "CORP\\Tom",
        "CORP\\Émile",
        "Ωδός",
        "東京𠮷野",
        "Top%41 Ltd",
        "a%20b corp",
        "d''Arc",
        "R&amp;D",
    ],
)
def test_an_identifier_is_known_in_any_case_and_spelling(value):
    masker = Masker({"x": [unicodedata.normalize("NFD", value)]})
    spelt = [spell(cased) for cased in (value, value.upper(), value.lower()) for spell in SPELLINGS]
    left = [text for text in spelt if not re.fullmatch(r"<\[\[\w+\]\]>", masker.mask(f"<{text}>"))]
    assert left == []


def test_an_identifier_is_known_in_a_latin_1_log():
    text = "to Müller & Co.".encode("latin-1").decode(errors="surrogateescape")
    assert Masker(OWN).mask(text) == "to [[CUSTOMER_1]]."


words = st.text("abAB.-", min_size=3, max_size=6)
ODD = ["192.0.2.1", "%", "%0A", "\\", "\\u00", "&amp;", "\u0301", "ß", '"']


@given(st.lists(words, min_size=1, max_size=30), st.data())
def test_no_identifier_survives_and_nothing_is_lost(values, data):
    pieces = st.sampled_from([*values, "a", " ", "\n", "@b.example", "token=", *ODD])
    text = "".join(data.draw(st.lists(pieces, max_size=12)))
    masker = Masker({"x": values})
    masked = masker.mask(text)
    assert not [value for value in values if value.lower() in masked.lower()]
    assert masked.count("\n") == text.count("\n")
    assert masker.unmask(masked) == text


def test_identifiers_are_read_as_people_write_them(tmp_path):
    path = tmp_path / "identifiers.json"
    path.write_text('\ufeff{"a": [" one ", 12345],\r\n "b": "two", "a": ["three"]}')
    assert read_identifiers(path) == {"a": ["one", "12345", "three"], "b": ["two"]}


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('["hush"]', "must be {"),
        ('{"a": {"b": "hush"}}', "must be {"),
        ("[" * 100_000, "must be {"),
        ('{"a": ["hush",]}', "line 1: not JSON"),
        ('{"a": ["hush", ""]}', "3 to 200 characters"),
    ],
    ids=range(5),
)
def test_a_bad_identifiers_file_is_refused_without_its_values(tmp_path, text, fault):
    (tmp_path / "ids.json").write_text(text)
    with pytest.raises(UsageError, match=fault) as error:
        read_identifiers(tmp_path / "ids.json")
    assert "hush" not in str(error.value)
