import pytest
from hypothesis import given
from hypothesis import strategies as st

from graft.server.address import Address, listen, parse_address
from pilots.lib.errors import UsageError


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("0.0.0.0:80", Address("0.0.0.0", 80)),
        (" localhost:8000 ", Address("localhost", 8000)),
        ("[::1]:8000", Address("::1", 8000)),
        ("8000", Address("127.0.0.1", 8000)),
        (":0", Address("127.0.0.1", 0)),
    ],
)
def test_an_address(text, address):
    assert parse_address(text) == address


@pytest.mark.parametrize(
    "text", ["", "localhost", "localhost:65536", "::1:80", "http://a:80", "[%0]:0"]
)
def test_what_is_no_address_is_refused(text):
    with pytest.raises(UsageError, match="is not an address such as"):
        parse_address(text)


@given(st.text("a.:[]%019 ", max_size=12))
def test_any_text_is_refused_or_reads_back_as_it_is_printed(text):
    try:
        address = parse_address(text)
    except UsageError:
        return
    assert parse_address(str(address)) == address


def test_a_port_in_use_is_refused_in_one_line(graft):
    with listen(Address("127.0.0.1", 0)) as taken:
        address = Address(*taken.getsockname())
        result = graft("graft_serve", "--bind", address)

    assert result.code == 2
    assert result.err == (
        f"Error: cannot listen on {address}: Address already in use; choose another --bind\n"
    )
