import pytest

from tests.support.replay import RIGHT, add_incident, filing, write

IDENTIFIERS = {"identifiers.json": '{"customer": ["initech"]}'}


@pytest.fixture
def hosted_command(graft, service, pack, sandbox):
    def run(*arguments, command="true"):
        return graft(
            "graft_pilot_run", pack, "--repository", service, "--command", command, *arguments
        )

    return run


@pytest.mark.parametrize(
    ("flags", "mask", "files", "need"),
    [
        ([], True, IDENTIFIERS, "needs --hosted"),
        (["--hosted"], False, IDENTIFIERS, "needs GRAFT_INCIDENT_MASK=true"),
        (["--hosted"], True, {}, "needs an identifier of your own"),
        (["--hosted"], True, {"identifiers.json": '{"a": []}'}, "needs an identifier of your own"),
        (["--hosted", "--command-is-local"], False, IDENTIFIERS, "needs GRAFT_INCIDENT_MASK"),
    ],
)
def test_without_consent_and_masking_nothing_starts(
    hosted_command, pack, settings, flags, mask, files, need
):
    settings.GRAFT_INCIDENT_MASK = mask
    write(pack, files)
    result = hosted_command(*flags)
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert need in result.err
    assert not (pack / ".pilot").exists()


def test_a_hosted_command_gets_masked_evidence(hosted_command, pack, settings, tmp_path, outbox):
    settings.GRAFT_INCIDENT_MASK = True
    write(tmp_path, IDENTIFIERS)
    add_incident(pack, bundle={"app.log": "Initech at 192.0.2.1\n", "shot.png": b"\0"})
    report = filing(RIGHT | {"cause": "[[CUSTOMER_1]] did it"})
    result = hosted_command(
        *("--hosted", "--identifiers", tmp_path / "identifiers.json", "--format", "json"),
        *("--command-write", outbox),
        command=f'cat "$GRAFT_BUNDLE_PATH"/* > {outbox}/seen; {report}',
    )
    assert (outbox / "seen").read_text() == "[[CUSTOMER_1]] at [[IP_1]]\n"
    assert "withheld shot.png" in result.err
    assert (result.json()["hosted"], result.json()["masked"]) == (True, True)
    assert result.json()["incidents"][0]["report"]["cause"] == "Initech did it"
