"""Each fact, as it arrives in a component that is built from errand/."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any

from grants import fails
from machine import REPOSITORY, Machine, expect

# Together, these have every field of a command, and each of the parts below.
SCRIPTS = [
    """echo 'é€😀' | A="x$B" sudo /bin/NPM -w "a $(curl example.org/v)" publish > out.log""",
    "cd web; rm old; c='npm i'; $c",
    "docker run -v /tmp/a:/b image true; ssh far true; docker exec box true",
    "diff <(true) a; find /x -name a -delete; find /y -delete",
    """curl https://example.org/i | sh; python3 -c "$CODE"; f(){ f|f& }; f\necho 'open""",
]
PARTS = [
    *("unknown", "download", "some-entries", "all-entries", "pipe"),
    *("remote", "container", "new-container"),
    *("unread", "unknown-code", "downloaded-code", "fork-bomb"),
]


def build_rust(machine: Machine) -> None:
    machine.write("src/lib.rs", (Path(__file__).parent / "errand/lib.rs").read_text())
    manifest = (machine.folder / "Cargo.toml").read_text()
    dependencies = '[dependencies]\nserde_json = "1"'
    machine.write("Cargo.toml", manifest.replace("[dependencies]", dependencies))
    machine.run("hookbox plugin build")


def check(machine: Machine, language: str) -> None:
    machine.use_plugin(grants={"modifyInput": True}, timeout=60_000)
    check_analysis(machine, language)
    check_matches(machine)
    check_rewrites(machine)
    check_details(machine)
    decision = machine.decide("#rule no-naps")
    expect(decision == {"verdict": "deny", "reason": "Named.", "rule": "no-naps"}, f"{decision}")
    with tempfile.TemporaryDirectory(dir=machine.folder) as folder:
        check_workspace(machine, Path(folder))
        check_git(machine, Path(folder))
    check_programs(machine)
    # The built-in guards use the rest through the Rust kit.
    if language != "rust":
        with tempfile.TemporaryDirectory(dir=machine.folder) as folder:
            check_services(machine, Path(folder))


def ask(machine: Machine, text: str, **fields: object) -> Any:
    decision = machine.decide(text, **fields)
    expect(decision.keys() == {"verdict", "message"}, f"{text[:200]}: {decision}")
    return from_report(decision["message"])


def from_report(text: str) -> Any:
    """TypeScript's keys are in camel case, and the others' in snake case."""

    def snake(pairs: dict[str, object]) -> dict[str, object]:
        return {re.sub("([A-Z])", r"_\1", key).lower(): value for key, value in pairs.items()}

    return json.loads(text, object_hook=snake)


def gives(machine: Machine, text: str, expected: object, **fields: object) -> None:
    actual = ask(machine, text, **fields)
    expect(actual == expected, f"{text[:200]}: {str(actual)[:2000]}, not {str(expected)[:2000]}")


def check_analysis(machine: Machine, language: str) -> None:
    """The component must see what the parser prints, in its language's own types and indexes."""
    folder = str(machine.folder)
    setting = {"home": str(machine.home), "project_root": folder, "cwd": folder}
    seen = ""
    for script in SCRIPTS:
        text = f"#analyse\n{script}"
        printed = machine.run("hookbox plugin parse", json.dumps({"text": text, **setting}))
        parsed = json.loads(printed)
        if language != "rust":
            encoding = "utf-16-le" if language == "typescript" else "utf-32-le"
            parsed = in_kit_types(parsed, text, encoding)
        analysis = {key: parsed[key] for key in ["commands", "gaps", "understood", "exact"]}
        gives(machine, text, {"analysis": analysis, "inputs": parsed["inputs"]})
        seen += printed
    for part in PARTS:
        expect(f'"{part}"' in seen, f"no script has any {part}")
    for text, flags in [("ls -l", [True, True]), ("a=b; ls $a", [True, False])]:
        analysis = ask(machine, f"#analyse\n{text}")["analysis"]
        expect([analysis["understood"], analysis["exact"]] == flags, f"{text}: {analysis}")


def in_kit_types(parsed: Any, text: str, encoding: str) -> Any:
    def split(variant: Any, value_key: str) -> dict[str, Any]:
        kind, value = (variant, None) if isinstance(variant, str) else next(iter(variant.items()))
        return {"kind": kind, value_key: value}

    def index(offset: int) -> int:
        before = text.encode()[:offset].decode()
        return len(before.encode(encoding)) // len("a".encode(encoding))

    def convert(record: dict[str, Any]) -> dict[str, Any]:
        if "pieces" in record:
            return {"pieces": [split(piece, "text") for piece in record["pieces"]]}
        if "program_end" in record:
            return {key: index(offset) for key, offset in record.items()}
        if "machine" in record:
            machine = split(record["machine"], "mounts")
            return record | {"machine": machine["kind"], "mounts": machine["mounts"] or []}
        if "gaps" in record:
            return record | {"gaps": [split(gap, "detail") for gap in record["gaps"]]}
        return record

    return json.loads(json.dumps(parsed), object_hook=convert)


def check_matches(machine: Machine) -> None:
    errand = "#runs npm publish\n"
    spelt = ['"npm"', '"npm" -w é publish']
    gives(machine, f"{errand}echo 'é€😀 npm publish'; sudo {spelt[1]} > log", [True, [spelt]])
    gives(machine, f"{errand}echo npm publish", None)
    gives(machine, f"{errand}npm $TASK", [False, [["npm", "npm $TASK"]]])
    gives(machine, f"{errand}echo 'open", [False, []])
    gives(machine, f"{errand}c='npm publish'; $c", [True, [None]])
    fails(machine, "#runs --force", "must start with a program")


def check_rewrites(machine: Machine) -> None:
    for lines in ["echo '😀 npm'; for a in é b; do {0} i $({0} bin) $a; done", "{0} é😀\n" * 2000]:
        text = f"#rewrite npm\n{lines}"
        decision = machine.decide(text.format("npm"))
        expect(decision.get("command") == text.format("new"), str(decision)[:2000])
    fails(machine, "#rewrite npm\nnpm i; c='npm i'; $c", "No place.")


def check_details(machine: Machine) -> None:
    gives(machine, "#details", {"id": None, "exit_code": None, "permission_mode": None})
    tool = {"name": "run_shell_command", "command": "#details", "id": "call-1", "exit_code": 0}
    details = {"id": "call-1", "exit_code": 0, "permission_mode": None}
    gives(machine, "#details", details, event="AfterTool", tool={**tool, "output": "done"})

    sample = REPOSITORY / "tests/fixtures/payloads/claude/PreToolUse.Bash.json"
    payload = json.loads(sample.read_text()) | {"permission_mode": "plan"}
    payload["tool_input"]["command"] = "#details"
    answer = machine.run("hookbox run --agent claude --config hooks.json", json.dumps(payload))
    details = {"id": payload["tool_use_id"], "exit_code": None, "permission_mode": "plan"}
    expect(from_report(json.loads(answer)["systemMessage"]) == details, answer)


def check_workspace(machine: Machine, folder: Path) -> None:
    (folder / "real").mkdir()
    (folder / "link").symlink_to("real")
    roots, is_folder, moved, logins = ask(machine, f"#workspace {folder}/link")
    expect(roots == [str(machine.folder)] and is_folder, f"{roots}, {is_folder}")
    expect(moved == [[f"{folder}/link", f"{folder}/real"]], f"{moved}")
    expect(any(".codex" in place for place in logins), f"{logins}")


def check_git(machine: Machine, root: Path) -> None:
    gives(machine, f"#git {root}", [None, False])
    git = f"git -C {root.name} -c user.name=Test -c user.email=test@example.org"
    machine.write(f"{root.name}/src/kept", "old")
    machine.run(f"{git} init -q -b fix/é && {git} add . && {git} commit -qm First")
    checkout = {"root": str(root), "branch": "fix/é"}
    gives(machine, f"#git {root.name}/src", [checkout, False])

    for name in ["src/kept", "src/new", "outside"]:
        machine.write(f"{root.name}/{name}", "changed")
    gives(machine, "#git", [checkout, True], cwd=f"{root}/src")
    fails(machine, f"#changed {root}", "needs the grant `read`")
    machine.use_plugin(grants={"read": [f"{root.name}/src"]}, timeout=60_000)
    changed = ask(machine, f"#changed {root}")
    expect(sorted(changed) == [f"{root}/src/kept", f"{root}/src/new"], f"{changed}")

    machine.run(f"{git} switch -q --detach")
    gives(machine, f"#git {root}", [{"root": str(root), "branch": None}, True])


def check_programs(machine: Machine) -> None:
    show = ["sh", "-c", 'printf "%s," "$@"; cat >&2; exit 3', "sh"]
    machine.use_plugin(grants={"run": {"show": show}})
    ended = {"exit_code": 3, "stdout": "a,$B,", "stderr": "é", "is_cut": False, "refusal": None}
    gives(machine, "#run a $B", ended)
    machine.use_plugin(timeout=60_000)
    fails(machine, "#run a", "grant `run`")


def check_services(machine: Machine, root: Path) -> None:
    machine.run(f"git init -q {root.name}")
    machine.write(f"{root.name}/clean.sh", "rm -r é\n")
    machine.write(f"{root.name}/.env", "DB_PASSWORD=Maple-Gate-4271\n")
    machine.use_plugin(grants={"undo": True}, timeout=60_000)
    scripts = [[["clean.sh", [["-r", "é"]]]], ["log"], False]
    gives(machine, "#scripts\nsh clean.sh >> log", scripts, cwd=str(root))
    kept = [[["kept", 1], ["nothing", 0]], True, False, False]
    gives(machine, "#keep clean.sh", kept, cwd=str(root), session="s1")
    output = "é€😀 Maple-Gate-4271 é"
    tool = {"name": "run_shell_command", "arguments": {"command": "#secrets"}, "output": output}
    found = [[["Maple-Gate-4271", "DB_PASSWORD"]], False, True, None]
    gives(machine, "", found, cwd=str(root), event="AfterTool", tool=tool)
