import pytest

from graft import config
from graft.environment import Environment
from pilots.lib.errors import UsageError


@pytest.fixture
def variables(tmp_path, monkeypatch):
    def read(content):
        (tmp_path / ".env").write_bytes(content)
        monkeypatch.setenv("GRAFT_ENV_FILE", str(tmp_path / ".env"))
        return Environment()

    return read


@pytest.mark.parametrize(
    "content",
    [
        b"GRAFT_INCIDENT_LABEL=sev one",
        b"\xef\xbb\xbfGRAFT_INCIDENT_LABEL=sev one\r\n\r\n",
        b"# a comment\n\n  export graft_incident_label = 'sev one'  # another\n",
        b'GRAFT_INCIDENT_LABEL="sev one"\r',
    ],
)
def test_an_env_file_is_read_as_people_save_it(variables, content):
    assert variables(content).text("GRAFT_INCIDENT_LABEL") == "sev one"


def test_the_environment_wins_over_the_file(variables, monkeypatch):
    monkeypatch.setenv("GRAFT_INCIDENT_LABEL", "outage")
    assert variables(b"GRAFT_INCIDENT_LABEL=sev").text("GRAFT_INCIDENT_LABEL") == "outage"


def test_a_dollar_in_a_secret_stays(variables):
    assert (
        variables(b"GITHUB_WEBHOOK_SECRET=$a${HOME}").text("GITHUB_WEBHOOK_SECRET") == "$a${HOME}"
    )


def test_a_line_that_sets_nothing_is_named(variables):
    with pytest.raises(UsageError, match="line 3: expected NAME=value"):
        variables(b"A=1\n\nGITHUB_APP_ID: 7\n").text("GITHUB_APP_ID")


@pytest.mark.parametrize(
    ("parse", "value"),
    [
        (config.database, "mysql://user:hunter2@127.0.0.1/db"),
        (config.database, "postgres://user:hunter2@127.0.0.1:port/db"),
        (config.api_url, "http://hunter2.example"),
        (config.public_url, "https://graft.example/hunter2"),
        (config.app_id, "hunter2"),
        (config.optional_file, "/no/hunter2"),
        (config.cron, "hunter2 * * * *"),
        (config.count, "hunter2"),
        (config.flag, "hunter2"),
    ],
)
def test_a_bad_value_is_named_by_its_variable_alone(variables, parse, value):
    with pytest.raises(UsageError, match=r"^SETTING ") as raised:
        variables(f"SETTING={value}".encode()).get("SETTING", parse)
    assert "hunter2" not in str(raised.value)


def test_only_an_sqlite_url_names_a_file():
    assert config.sqlite_file("sqlite:////srv/graft.db") == "/srv/graft.db"
    assert config.sqlite_file("mysql://127.0.0.1/shop") is None


def test_lists_of_names_ignore_case_and_spacing():
    assert config.names(" @Ada, bob[bot] ;,\ncy ") == {"ada", "bob[bot]", "cy"}
    assert config.names("OFF") == frozenset()


def test_the_data_folder_and_its_secret_are_private(tmp_path):
    folder = config.private_folder(str(tmp_path / "data"))
    assert config.generated_secret(folder) == config.generated_secret(folder)
    config.database(f"sqlite:///{folder}/graft.sqlite3")
    assert folder.stat().st_mode & 0o777 == 0o700
    assert [path.stat().st_mode & 0o777 for path in folder.iterdir()] == [0o600, 0o600]
