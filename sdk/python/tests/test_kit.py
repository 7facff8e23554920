import json
import os

import pytest

from hookbox_sdk import Outcome, Plugin, Response, testing
from hookbox_sdk._errors import describe
from hookbox_sdk._no_files import no_files


def test_each_constructor_gives_its_verdict():
    outcomes = [Outcome(), Outcome.approve("a"), Outcome.ask("a"), Outcome.deny("a")]
    assert [outcome.verdict for outcome in outcomes] == ["no-opinion", "approve", "ask", "deny"]


def test_events_look_as_the_hosts_do():
    event = testing.after(testing.shell("ls"), "a.txt")
    assert (event.name, event.command, event.output) == ("AfterTool", "ls", "a.txt")
    assert testing.write("ok/../.env", "").paths[0].resolved == f"{testing.PROJECT}/.env"
    assert testing.read("~/.netrc").paths[0].resolved == f"{testing.HOME}/.netrc"
    assert testing.event("session-start").paths == []


def test_the_fake_host_follows_links_before_dots():
    host = testing.FakeHost(links={f"{testing.PROJECT}/link": "/etc/ssh"})
    assert host.resolve("link/../passwd") == "/etc/passwd"
    assert host.resolve("/../..") == "/"


def test_the_fake_host_keeps_scopes_apart():
    host = testing.FakeHost()
    host.set_state("session", "key", "value")
    assert (host.get_state("session", "key"), host.get_state("project", "key")) == ("value", None)
    host.set_state("session", "key", None)
    assert host.get_state("session", "key") is None


def test_the_fake_host_answers_only_the_addresses_that_are_set():
    host = testing.FakeHost(responses={"https://example.com/a": Response(204)})
    assert host.fetch("https://example.com/a", method="POST", body="x").status == 204
    assert host.fetched == [("POST", "https://example.com/a", "x")]
    with pytest.raises(ConnectionError):
        host.fetch("https://example.com/b")


def test_a_plugin_with_no_constructor_rejects_a_config():
    class Quiet(Plugin):
        def on_event(self, event, host):
            return Outcome()

    with pytest.raises(ValueError, match="no config"):
        Quiet({"key": 1})


def test_files_are_hidden_only_while_configuring():
    with no_files():
        hidden = not os.path.exists(__file__)
    assert hidden
    assert os.path.exists(__file__)


def test_an_error_names_the_innermost_place_in_the_plugins_own_source():
    def parse():
        json.loads("{")

    with pytest.raises(ValueError) as caught:
        parse()
    text = describe(caught.value, os.path.dirname(__file__))
    assert text.startswith("JSONDecodeError: Expecting")
    assert text.endswith(f"(at src/test_kit.py:{parse.__code__.co_firstlineno + 1})")
