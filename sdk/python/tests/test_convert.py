"""Holds the kit's types to the bindings that sdk/check generates from the WIT."""

from dataclasses import fields
from inspect import getmembers, isfunction
from typing import get_args

import pytest
from wit_world.imports import commands, host, workspace
from wit_world.imports import types as wit

import hookbox_sdk as kit
from hookbox_sdk import Outcome, _convert, _convert_commands, testing


@pytest.mark.parametrize("name", ["Event", "ToolCall", "TouchedPath", "ModelCall", "Outcome"])
def test_records_have_the_wits_fields(name):
    ours, theirs = ({field.name for field in fields(getattr(side, name))} for side in (kit, wit))
    assert ours == theirs


@pytest.mark.parametrize("name", ["EventKind", "Access", "Shell", "Verdict", "Scope"])
def test_literals_have_the_wits_cases(name):
    cases = [_convert.case_name(case) for case in getattr(wit, name)]
    assert list(get_args(getattr(kit, name))) == cases


@pytest.mark.parametrize(
    ("interface", "name"),
    [
        (host, "CallDetails"),
        (workspace, "Checkout"),
        *((commands, name) for name in ["Analysis", "Command", "CommandPath", "Found", "Place"]),
    ],
)
def test_facts_have_the_wits_fields(interface, name):
    ours, theirs = ({at.name for at in fields(getattr(side, name))} for side in (kit, interface))
    # The WIT has the mounts inside `machine`.
    assert ours - {"mounts"} == theirs


@pytest.mark.parametrize(
    ("table", "variant", "kinds"),
    [
        (_convert_commands.PIECES, commands.Piece, kit.PieceKind),
        (_convert_commands.GAPS, commands.Gap, kit.GapKind),
        (_convert_commands.MACHINES, commands.Machine, kit.Machine),
    ],
)
def test_every_case_of_a_variant_has_its_kind(table, variant, kinds):
    assert table == dict(zip(get_args(variant), get_args(kinds), strict=True))


@pytest.mark.parametrize("interface", [host, commands, workspace])
def test_the_host_has_the_wits_functions(interface):
    functions = getmembers(interface, isfunction)
    theirs = {name for name, value in functions if value.__module__ == interface.__name__}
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
