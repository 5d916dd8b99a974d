"""A program that was written against a release keeps working, so no public name may go."""

from tools.public_names import listed_names, public_names


def test_every_listed_name_is_there_with_its_parameters():
    listed, present = listed_names(), public_names()
    assert sorted(listed.keys() - present.keys()) == []
    assert [name for name, old in listed.items() if present[name][: len(old)] != old] == []


def test_every_public_name_is_listed():
    unlisted = sorted(public_names().keys() - listed_names().keys())
    assert not unlisted, "if these are meant to be public, run `python -m tools.public_names`"
