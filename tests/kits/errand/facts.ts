// Reports the facts that the command's first line asks for, as in `#git repo`.

import {
  type Command,
  deny,
  type Host,
  type Outcome,
  pass,
  rewrite,
  rewritePrograms,
} from "hookbox-sdk";

export function report(text: string, output: string, host: Host): Outcome {
  const [errand, ...words] = text.split("\n", 1)[0].split(" ");
  const argument = words.join(" ");
  if (errand === "#rule") {
    host.nameRule(argument);
    return deny("Named.");
  }
  if (errand === "#rewrite") {
    const commands = host.commands().filter((command) => command.program === argument);
    const rewritten = rewritePrograms(text, commands, "new");
    return rewritten ? rewrite({ tag: "command", val: rewritten }) : deny("No place.");
  }
  const message = JSON.stringify(
    service(errand, argument, output, host) ?? facts(errand, argument, text, host),
    (key, value) => {
      if (value === null) {
        throw new TypeError(`\`${key}\` is null, where the types say undefined`);
      }
      return value ?? null;
    },
  );
  return { ...pass(), message };
}

function facts(errand: string, argument: string, text: string, host: Host): unknown {
  switch (errand) {
    case "#analyse":
      return { analysis: host.analyse(), inputs: host.commands().map((_, at) => host.input(at)) };
    case "#runs": {
      const found = host.runs(argument);
      return found && [found.isCertain, found.commands.map((command) => spelt(text, command))];
    }
    case "#details":
      return host.details();
    case "#git":
      return argument ? [host.git(argument), host.isDirty(argument)] : [host.git(), host.isDirty()];
    case "#changed":
      return host.changedFiles(argument);
    default: {
      const logins = host.agentFiles("logins");
      return [host.projectRoots(), host.isFolder(argument), host.relocations([argument]), logins];
    }
  }
}

function service(errand: string, argument: string, output: string, host: Host): unknown {
  switch (errand) {
    case "#run":
      return host.run("show", argument.split(" "), "é");
    case "#scripts": {
      const steps = host.scripts().map((s) => [s.name, s.steps.map((step) => step.command.args)]);
      return [steps, host.appended(0), host.hasSyntaxError()];
    }
    case "#keep": {
      host.startTurn();
      host.noteFolder(`${argument}.new`);
      const reports = host.keep([
        { kind: "delete", path: argument },
        { kind: "branch", path: argument, name: "gone" },
      ]);
      const stakes = reports.map((report) => [report.stake, report.count]);
      return [
        stakes,
        host.exists(argument),
        host.isCommitted(argument),
        host.isAgentsOwn(argument),
      ];
    }
    case "#secrets": {
      const found = host
        .secretsInOutput()
        .found.map((at) => [output.slice(at.start, at.end), at.name]);
      return [found, host.willRedact(), host.knowsSecretsOf(".env"), host.holdsPrivateKey(".env")];
    }
    default:
      return undefined;
  }
}

function spelt(text: string, { place }: Command): string[] | undefined {
  return place && [text.slice(place.start, place.programEnd), text.slice(place.start, place.end)];
}
