import pytest

from hookbox_sdk import (
    Checkout,
    Found,
    Gap,
    Mount,
    Outcome,
    PartialWord,
    Piece,
    Plugin,
    rewrite_programs,
)
from hookbox_sdk.testing import HOME, PROJECT, FakeHost, command, read, shell, tool


class Quiet(Plugin):
    def on_event(self, event, host):
        return Outcome()


def judging(event, host=None):
    """The host, as a plugin that judges the event finds it."""
    host = host or FakeHost()
    host.judge(Quiet({}), event)
    return host


def test_a_word_is_a_string_only_if_it_is_known():
    [echo] = judging(shell('echo a "b$C"')).commands()
    partial = PartialWord((Piece("text", "b"), Piece("unknown")))
    assert [echo.program, *echo.args] == ["echo", "a", partial]
    assert str(partial) == "b…"


def test_machines_gaps_and_inputs_have_the_kits_types():
    host = judging(shell("echo hi | wc; docker run -v /a:/b image true; curl x.example | sh"))
    analysis = host.analyse()
    contained = analysis.commands[3]
    assert (contained.machine, contained.mounts) == ("new-container", [Mount("/b", "/a")])
    assert (analysis.gaps, analysis.understood) == ([Gap("downloaded-code", "x.example")], False)
    assert (host.input(0), host.input(1)) == (None, "hi\n")


def test_runs_tells_a_match_from_a_mention_and_a_doubt():
    def runs(text):
        return judging(shell(text)).runs("npm publish")

    assert runs("ls; npm -w a publish").commands[0].args == ["-w", "a", "publish"]
    assert runs("npm publish").is_certain
    assert not runs("npm $TASK").is_certain
    assert runs("echo npm publish") is None
    assert judging(read("a")).runs("npm") is None
    with pytest.raises(ValueError, match="must start with a program"):
        judging(shell("ls")).runs("-f")


def test_the_events_shell_and_folder_and_the_hosts_links_count():
    event = tool("run_shell_command", {}, command="rm link\\a", shell="powershell")
    event.cwd = f"{PROJECT}/web"
    [rm] = judging(event, FakeHost(links={f"{PROJECT}/web/link": "/etc"})).commands()
    assert rm.paths[0].resolved == "/etc/a"


def test_programs_are_rewritten_once_each_after_any_text():
    def rewrite(text):
        return rewrite_programs(text, judging(shell(text)).runs("npm").commands, "pnpm")

    text = "\ufeffecho é€😀 npm; for a in 1 2; do {0} i é $({0} bin); done; {0}"
    assert rewrite(text.format("npm")) == text.format("pnpm")
    assert rewrite("$(npm bin)/npm i") == "pnpm i"
    assert rewrite("npm i; c='npm i'; $c") is None


def test_stated_commands_take_the_place_of_the_events():
    npm = command("npm", [PartialWord((Piece("text", "pub"), Piece("unknown")))])
    host = FakeHost(stated_commands=[command("ls"), npm])
    assert host.runs("npm publish") == Found(False, [npm])
    assert judging(shell("git push"), host).runs("git") is None
    assert not host.analyse().understood


def test_the_repository_is_the_project_once_it_has_a_branch():
    assert FakeHost().git() is None
    host = FakeHost(branch="main")
    assert (host.git("src"), host.is_dirty()) == (Checkout(PROJECT, "main"), False)
    host.changed = [f"{PROJECT}/a"]
    assert (host.is_dirty(), host.changed_files(HOME)) == (True, [])
    found = judging(shell("git push o $(git branch --show-current)"), host).runs("git push o main")
    assert found.is_certain


def test_each_event_starts_with_no_rule():
    host = judging(shell("ls"))
    host.name_rule("first")
    assert host.rule == "first"
    assert judging(shell("ls"), host).rule is None


def test_commands_need_an_event_and_hookbox(monkeypatch, tmp_path):
    with pytest.raises(RuntimeError, match=r"FakeHost\.judge"):
        FakeHost().commands()
    monkeypatch.setenv("HOOKBOX", str(tmp_path / "missing"))
    with pytest.raises(RuntimeError, match="on PATH, or its path in the variable"):
        judging(shell("ls")).commands()
