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

export function report(text: string, host: Host): Outcome {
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
  const message = JSON.stringify(facts(errand, argument, text, host), (key, value) => {
    if (value === null) {
      throw new TypeError(`\`${key}\` is null, where the types say undefined`);
    }
    return value ?? null;
  });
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

function spelt(text: string, { place }: Command): string[] | undefined {
  return place && [text.slice(place.start, place.programEnd), text.slice(place.start, place.end)];
}
