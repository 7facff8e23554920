from rig.agents import Claude, Copilot
from rig.machine import puppet

claude = Claude()


def test_with_no_settings_a_destructive_command_is_stopped(machine):
    work = machine.project / "work"
    machine.write(work, "committed")
    machine.run("git", "init")
    machine.run("git", "add", "work")
    machine.run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "One")
    machine.write(work, "not committed")
    machine.hookbox("install", "claude")
    script = {"reset": claude.shell("git reset --hard"), "touch": claude.shell("touch harmless")}
    model = machine.turn(claude, script).model
    assert work.read_text() == "not committed"
    assert "uncommitted" in model.result("reset")
    assert machine.has("harmless")


def test_a_failed_commands_secret_never_reaches_the_model(machine):
    machine.write(machine.project / "notes", "one swordfish two")
    machine.policy(AfterTool=[puppet(redact="swordfish")])
    machine.hookbox("install", "claude")
    script = {
        "clean": claude.shell("echo clean; exit 3"),
        "secret": claude.shell("touch ran; cat notes; exit 3"),
        "next": claude.shell("touch next"),
    }
    model = machine.turn(claude, script).model
    assert "clean" in model.result("clean")
    assert machine.has("ran")
    assert not model.saw("swordfish")
    assert not machine.has("next")


def test_a_hook_that_always_keeps_the_turn_going_is_capped(machine):
    machine.policy(AfterAgent=[puppet(verdict="deny", reason="keep-going")])
    machine.hookbox("install", "claude")
    model = machine.turn(claude, {}).model
    assert model.saw("keep-going")
    assert sum(bool(request.get("tools")) for request in model.requests) == 6


def test_copilot_judges_once_when_it_also_reads_claudes_settings(machine):
    machine.run("git", "init")
    machine.move_hookbox(machine.home / "my bin")
    count = {"type": "command", "command": "echo x >> runs"}
    machine.policy(BeforeTool=[count, puppet(when="denied", verdict="deny")])
    machine.hookbox("install", "claude", "--project")
    machine.hookbox("install", "copilot")
    copilot = Copilot()
    machine.turn(copilot, {name: copilot.shell(f"touch {name}") for name in ("fine", "denied")})
    assert machine.has("fine")
    assert not machine.has("denied")
    assert (machine.project / "runs").read_text() == "x\nx\n"
