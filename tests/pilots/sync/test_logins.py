import pytest


@pytest.fixture
def file(api, ann, tmp_path):
    path = tmp_path / "list" / "allow.txt"
    path.parent.mkdir()
    return path


def resolve(graft, path):
    return graft("graft_pilot_allow_list_resolve", path, "--installation", 1)


def test_it_rewrites_logins_and_keeps_the_rest_and_the_mode(github, graft, file):
    github.user("1234", 77)
    file.write_bytes(b"# team\r\n@Ann  # lead\r\n1234\r\n@1234\r\ngone:5\r\nann\r\n")
    file.chmod(0o640)

    assert resolve(graft, file).out == "resolved 3 logins\n"
    assert file.read_bytes() == (
        b"# team\r\nAnn:201  # lead\r\n1234\r\n1234:77\r\ngone:5\r\nann:201\r\n"
    )
    assert file.stat().st_mode & 0o777 == 0o640
    assert list(file.parent.iterdir()) == [file]
    assert sum(request.path.startswith("/users/") for request in github.requests) == 2


def test_an_unknown_login_changes_nothing_and_is_not_repeated(graft, file):
    file.write_text("ann\nnobody\nnoone\n")
    result = resolve(graft, file)

    assert result.code == 3
    assert "lines 2, 3" in result.err
    assert "nobody" not in result.err
    assert file.read_text() == "ann\nnobody\nnoone\n"


def test_an_edit_made_during_the_look_up_is_not_lost(github, graft, file):
    file.write_text("ann\n")
    github.fail(lambda request: file.write_text("ann\n99\n") and None, when="/users/")

    assert resolve(graft, file).code == 3
    assert file.read_text() == "ann\n99\n"


def test_a_missing_or_malformed_file_is_a_usage_error(github, graft, file):
    assert resolve(graft, file).code == 2
    file.write_text("ann bob\n")
    assert resolve(graft, file).code == 2
    assert github.requests == []
