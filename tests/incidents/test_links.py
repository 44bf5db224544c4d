import pytest
from hypothesis import given
from hypothesis import strategies as st

from incidents.links import culprits_in

NAMES = {"acme/api", "acme/old-api"}


@pytest.mark.parametrize(
    ("body", "culprits"),
    [
        ("Reverts acme/api#12", [12]),
        ("Reverts acme/api#12\r\n\r\nIt broke checkout.", [12]),
        ("REVERTS Acme/API#12.", [12]),
        ("Reverts acme/old-api#12", [12]),
        ("Sorry.\r\n  graft-culprit:  #7 \r\nGraft-Culprit:#8", [7, 8]),
        ("Reverts acme/api#12\nGraft-Culprit: #12", [12]),
        ("<!-- say why -->\nGraft-Culprit: #7", [7]),
        ("```\ntrace\n```\nGraft-Culprit: #7", [7]),
        ("```x``` failed\nGraft-Culprit: #7", [7]),
    ],
)
def test_the_two_link_forms_name_culprits(body, culprits):
    assert culprits_in(body, NAMES, 99) == culprits


@pytest.mark.parametrize(
    "body",
    [
        "",
        "Fixes #12",
        "Reverts #12",
        "Reverts other/api#12",
        "Reverts acme/api-v2#12",
        "Reverts acme/api#12abc",
        "This never reverts acme/api#12",
        "> Reverts acme/api#12",
        "Graft-Culprit: 12",
        "Graft-Culprit: #12 maybe",
        "Graft-Culprit: #0",
        "Graft-Culprit: #99",
        "Graft-Culprit: #2147483648",
        "Graft-Culprit: #" + "9" * 5000,
        "Graft-Culprit: #١٢",
        "<!-- Name the cause, as in\r\nGraft-Culprit: #123\r\n-->",
        "```text\r\nGraft-Culprit: #123\r\n```",
    ],
)
def test_nothing_else_names_a_culprit(body):
    assert culprits_in(body, NAMES, 99) == []


@given(st.lists(st.integers(1, 12)), st.sampled_from(["\n", "\r\n"]))
def test_the_first_five_others_are_taken(numbers, newline):
    body = newline.join(f"Graft-Culprit: #{number}" for number in numbers)
    others = [number for number in dict.fromkeys(numbers) if number != 3]
    assert culprits_in(body, NAMES, 3) == others[:5]
