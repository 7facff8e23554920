"""Reports the facts that the command's first line asks for, as in `#git repo`."""

import json
from dataclasses import asdict

from hookbox_sdk import Command, Event, Host, Loss, Outcome, rewrite_programs


def report(event: Event, host: Host) -> Outcome:
    text = event.command or ""
    errand, _, argument = text.partition("\n")[0].partition(" ")
    if errand == "#rule":
        host.name_rule(argument)
        return Outcome.deny("Named.")
    if errand == "#rewrite":
        commands = [command for command in host.commands() if command.program == argument]
        rewritten = rewrite_programs(text, commands, "new")
        return Outcome(rewrite=("command", rewritten)) if rewritten else Outcome.deny("No place.")
    return Outcome(message=json.dumps(facts(errand, argument, event, host), default=asdict))


def facts(errand: str, argument: str, event: Event, host: Host) -> object:
    text, output = event.command or "", event.output or ""
    match errand:
        case "#analyse":
            inputs = [host.input(index) for index in range(len(host.commands()))]
            return {"analysis": host.analyse(), "inputs": inputs}
        case "#runs":
            found = host.runs(argument)
            return found and [found.is_certain, [spelt(text, one) for one in found.commands]]
        case "#details":
            return host.details()
        case "#git" if argument:
            return [host.git(argument), host.is_dirty(argument)]
        case "#git":
            return [host.git(), host.is_dirty()]
        case "#changed":
            return host.changed_files(argument)
        case "#run":
            return host.run("show", argument.split(), "é")
        case "#scripts":
            steps = [[s.name, [step.command.args for step in s.steps]] for s in host.scripts()]
            return [steps, host.appended(0), host.has_syntax_error()]
        case "#keep":
            host.start_turn()
            host.note_folder(f"{argument}.new")
            losses = [Loss("delete", argument), Loss("branch", argument, "gone")]
            stakes = [[report.stake, report.count] for report in host.keep(losses)]
            known = [host.exists(argument), host.is_committed(argument)]
            return [stakes, *known, host.is_agents_own(argument)]
        case "#secrets":
            found = [[output[at.start : at.end], at.name] for at in host.secrets_in_output().found]
            known = [host.will_redact(), host.knows_secrets_of(".env")]
            return [found, *known, host.holds_private_key(".env")]
    logins = host.agent_files("logins")
    return [host.project_roots(), host.is_folder(argument), host.relocations([argument]), logins]


def spelt(text: str, command: Command) -> list[str] | None:
    if place := command.place:
        return [text[place.start : place.program_end], text[place.start : place.end]]
    return None
