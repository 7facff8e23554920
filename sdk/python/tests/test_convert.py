"""Holds the kit's types to the bindings that sdk/check generates from the WIT."""

from dataclasses import fields
from inspect import getmembers, isfunction
from typing import get_args

import pytest
from wit_world.imports import host
from wit_world.imports import types as wit

import hookbox_sdk as kit
from hookbox_sdk import Outcome, _convert, testing


@pytest.mark.parametrize("name", ["Event", "ToolCall", "TouchedPath", "ModelCall", "Outcome"])
def test_records_have_the_wits_fields(name):
    ours, theirs = ({field.name for field in fields(getattr(side, name))} for side in (kit, wit))
    assert ours == theirs


@pytest.mark.parametrize("name", ["EventKind", "Access", "Shell", "Verdict", "Scope"])
def test_literals_have_the_wits_cases(name):
    cases = [_convert.case_name(case) for case in getattr(wit, name)]
    assert list(get_args(getattr(kit, name))) == cases


def test_the_host_has_the_wits_functions():
    theirs = {
        name for name, value in getmembers(host, isfunction) if value.__module__ == host.__name__
    }
    assert theirs and theirs <= set(vars(kit.Host)) and theirs <= set(vars(testing.FakeHost))


def test_every_rewrite_can_be_made():
    tags = [tag for pair in get_args(kit.Rewrite) for tag in get_args(get_args(pair)[0])]
    made = [type(_convert.outcome(Outcome(rewrite=(tag, "x"))).rewrite) for tag in tags]
    assert made == list(get_args(wit.Rewrite))


def test_an_event_arrives_whole():
    event = testing.write("a", "text")
    paths = [wit.TouchedPath(wit.Access.WRITE, "a", f"{testing.PROJECT}/a")]
    tool = wit.ToolCall(**vars(event.tool) | {"shell": wit.Shell.POSIX, "paths": paths})
    raw = wit.Event(**vars(event) | {"kind": wit.EventKind.BEFORE_TOOL, "tool": tool})
    assert _convert.event(raw) == event


@pytest.mark.parametrize("answer", [None, "deny", Outcome.deny(5)])
def test_a_wrong_answer_raises_rather_than_traps(answer):
    with pytest.raises(TypeError):
        _convert.outcome(answer)
