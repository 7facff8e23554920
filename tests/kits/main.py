"""The checks that need a language's toolchain. See `run`."""

import json
import re
import shlex
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import facts
import grants
import pages
from machine import MODULE, REPOSITORY, Machine, Mismatch, expect, find_hookbox

PAYLOADS = REPOSITORY / "tests/fixtures/payloads"

Check = tuple[str, Callable[[], None]]


@dataclass(frozen=True)
class Language:
    name: str
    fence: str
    source: str
    unit_tests: str


LANGUAGES = [
    Language("rust", "rust", "src/lib.rs", "cargo test"),
    Language("typescript", "ts", "src/plugin.ts", "npm test"),
    Language("python", "python", "src/plugin.py", ".venv/bin/pytest"),
]


def new_and_build(machine: Machine, language: Language) -> None:
    machine.run(f"hookbox plugin new example --lang {language.name}")
    machine.folder /= "example"
    printed = machine.run("hookbox plugin build")
    expect(printed == f"{machine.folder / MODULE}\n", f"the build printed: {printed}")
    inspected = json.loads(machine.run(f"hookbox plugin inspect {MODULE} --json"))
    expect(inspected["name"] == "example" and inspected["configSchema"], f"it shows: {inspected}")


def pass_tests(machine: Machine, language: Language) -> None:
    printed = machine.run("hookbox test --agent all")
    expect(re.fullmatch(r"\d\d+ passed, 0 failed\n", printed), printed)
    is_rebuilt = (machine.folder / ".draft.wasm").exists()
    expect(language.name == "rust" or not is_rebuilt, "it was built again, unchanged")
    machine.run(language.unit_tests)


def serve_run(machine: Machine) -> None:
    machine.use_plugin()
    denied, passed = machine.decide("npm publish"), machine.decide("npm test")
    expect(denied == {"verdict": "deny", "reason": "Leave `npm publish` to CI."}, f"{denied}")
    expect(passed == {"verdict": "no-opinion"}, f"{passed}")


def samples() -> Iterator[tuple[str, str]]:
    """The options and text of each sample payload, and of a form that the policy objects to."""
    for path in sorted(PAYLOADS.rglob("*.json")):
        text, options = path.read_text(), f"--agent {path.relative_to(PAYLOADS).parts[0]}"
        if "hook_event_name" not in text:
            options += f" --event {path.name.split('.')[0]}"
        yield options, text
        # Codex sends a patch as `command`, and Hookbox refuses one that it cannot read.
        changed = re.sub(r'(command\\?": ?\\?")(?!\*\*\* Begin)', r"\1npm publish é; ", text)
        changed = re.sub(r'(path\\?": ?\\?"/home/user/project/)', r"\1migrations/", changed)
        if changed != text:
            yield options, changed


def agree(machines: list[Machine]) -> None:
    seen = ""
    for options, text in samples():
        command = f"hookbox run {options} --config hooks.json"
        ran = [machine.attempt(command, text) for machine in machines]
        answers = {f"{one.returncode} {one.stdout}{one.stderr}" for one in ran}
        expect(len(answers) == 1, f"they differ on {text}{answers}")
        answer = answers.pop()
        expect("hookbox check" not in answer and "failed" not in answer, f"{text}{answer}")
        seen += answer
    for reason in ["Leave `npm publish`", "This migration"]:
        expect(seen.count(reason) >= 5, f"too few samples got the reason {reason}")


def follow_reference(machine: Machine, language: Language) -> None:
    others = [other.fence for other in LANGUAGES if other != language]
    pages.follow("plugin-reference.md", machine, others, section="The kits")
    machine.run("hookbox plugin build")
    printed = machine.run("hookbox test")
    expect(printed == "3 passed, 0 failed\n", printed)


def follow_facts_example(machine: Machine) -> None:
    pages.follow("plugin-reference.md", machine, section="Facts")
    printed = machine.run("hookbox test cases/facts.jsonc")
    expect(printed == "4 passed, 0 failed\n", printed)


def show_failure(machine: Machine, language: Language) -> None:
    lines = (machine.folder / language.source).read_text().splitlines()
    numbers = [number for number, line in enumerate(lines, 1) if "expected seconds" in line]
    expect(numbers, "the reference's example is not in place")
    place = re.compile(rf"{language.source}:{numbers[0]}\b")
    for keys, verdict, field in [
        ({}, "deny", "reason"),
        ({"onFailure": "warn"}, "no-opinion", "message"),
    ]:
        machine.use_plugin(**keys)
        decision = machine.decide("sleep soon")
        told = decision.get(field, "")
        is_right = decision["verdict"] == verdict and "expected seconds" in told
        expect(is_right and place.search(told), f"{decision}")


def refuse_broken_source(machine: Machine, language: Language) -> None:
    built = (machine.folder / MODULE).read_bytes()
    machine.write(language.source, "this is (not a program\n")
    for command in ["hookbox plugin build", "hookbox test"]:
        ran = machine.attempt(command)
        is_told = Path(language.source).name in ran.stderr
        expect(ran.returncode == 1 and not ran.stdout and is_told, f"{ran}")
        expect("node_modules" not in ran.stderr, f"the cause is buried in a trace: {ran.stderr}")
    expect((machine.folder / MODULE).read_bytes() == built, "the last good build was lost")


def follow_tutorial(machine: Machine) -> None:
    pages.follow("tutorial.md", machine)
    settings = json.loads((machine.home / ".claude/settings.json").read_text())
    hook = settings["hooks"]["PreToolUse"][0]["hooks"][0]
    command = shlex.join([hook["command"], *hook["args"]]) if "args" in hook else hook["command"]
    payload = json.loads((PAYLOADS / "claude/PreToolUse.Bash.json").read_text())
    payload["tool_input"]["command"] = "npm install left-pad"
    answer = machine.run(command, json.dumps(payload))
    expect('"deny"' in answer and "uses pnpm" in answer, f"Claude Code would be told: {answer}")


def follow_cookbook(machine: Machine) -> None:
    pages.follow("cookbook.md", machine, section="npm rewritten to pnpm")
    lines = (machine.folder / "src/plugin.py").read_text().splitlines()
    expect(len(lines) <= 20, f"the recipe has {len(lines)} lines")
    cases = REPOSITORY / "tests/cookbook/npm-to-pnpm.jsonc"
    machine.write("cases/policy.jsonc", cases.read_text())
    printed = machine.run("hookbox test")
    expect(re.fullmatch(r"\d\d+ passed, 0 failed\n", printed), printed)


def checks(root: Path) -> Iterator[Check]:
    """In order: each of a language's checks goes on in the folder that the last one left."""
    hookbox = find_hookbox()
    kits = [(Machine(root / language.name, hookbox), language) for language in LANGUAGES]
    for machine, language in kits:
        yield f"{language.name}: new and build", partial(new_and_build, machine, language)
        yield f"{language.name}: cases and unit tests", partial(pass_tests, machine, language)
        yield f"{language.name}: hookbox run", partial(serve_run, machine)
    yield "all kits agree on the sample payloads", partial(agree, [machine for machine, _ in kits])
    for machine, language in kits:
        yield f"{language.name}: the reference", partial(follow_reference, machine, language)
        yield f"{language.name}: a failure", partial(show_failure, machine, language)
        yield f"{language.name}: broken source", partial(refuse_broken_source, machine, language)
        check_facts = partial(facts.check, machine, language.name)
        if language.name == "rust":
            yield "rust: the errands", partial(facts.build_rust, machine)
        else:
            yield f"{language.name}: grants", partial(grants.without_http, machine, language.source)
        yield f"{language.name}: facts", check_facts
        if language.name != "rust":
            yield f"{language.name}: http", partial(grants.with_http, machine, language.source)
        if language.name == "typescript":
            yield "typescript: facts on the engine for http", check_facts
        if language.name == "python":
            yield "python: the reference's facts", partial(follow_facts_example, machine)
    yield "the tutorial", partial(follow_tutorial, Machine(root / "tutorial", hookbox))
    yield "the cookbook", partial(follow_cookbook, Machine(root / "cookbook", hookbox))
    for page in ("tour.md", "undo.md"):
        yield page, partial(pages.follow, page, Machine(root / page, hookbox))
    yield "the testing page", partial(pages.follow, "testing.md", Machine(root / "page", hookbox))


def main(wanted: list[str]) -> int:
    passed = failed = 0
    with tempfile.TemporaryDirectory(prefix="hookbox kits é ") as root:
        for name, check in checks(Path(root).resolve()):
            if wanted and not any(part in name for part in wanted):
                continue
            started = time.monotonic()
            try:
                check()
            except (Mismatch, OSError, LookupError, ValueError) as fault:
                failed += 1
                print(f"FAIL {name}: {type(fault).__name__}: {fault}", flush=True)
            else:
                passed += 1
                print(f"ok   {name} ({time.monotonic() - started:.0f} s)", flush=True)
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
