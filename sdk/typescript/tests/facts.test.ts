import assert from "node:assert/strict";
import { test } from "node:test";
import { type Event, type Host, PartialWord, rewritePrograms } from "../src/index.ts";
import { command, FakeHost, HOME, PROJECT, read, shell, tool } from "../src/testing.ts";

/** The host, as a plugin that judges the event finds it. */
function judging(event: Event, host = new FakeHost()): Host {
  return host.judge({ onEvent: (_, host) => host }, event);
}

test("a word is a string only if it is known", () => {
  const [echo] = judging(shell('echo a "b$C"')).commands();
  const pieces = [
    { kind: "text", text: "b" },
    { kind: "unknown", text: undefined },
  ] as const;
  assert.deepEqual([echo.program, ...echo.args], ["echo", "a", new PartialWord([...pieces])]);
  assert.equal(echo.args.join(" "), "a b…");
});

test("machines, gaps and inputs have the kit's types", () => {
  const host = judging(shell("echo hi | wc; docker run -v /a:/b image true; curl x.example | sh"));
  const { commands, gaps, understood } = host.analyse();
  assert.equal(commands[3].machine, "new-container");
  assert.deepEqual(commands[3].mounts, [{ inside: "/b", outside: "/a" }]);
  assert.deepEqual([gaps, understood], [[{ kind: "downloaded-code", detail: "x.example" }], false]);
  assert.deepEqual([host.input(0), host.input(1)], [undefined, "hi\n"]);
});

test("runs tells a match from a mention and a doubt", () => {
  const runs = (text: string) => judging(shell(text)).runs("npm publish");
  assert.deepEqual(runs("ls; npm -w a publish")?.commands[0].args, ["-w", "a", "publish"]);
  assert.equal(runs("npm publish")?.isCertain, true);
  assert.equal(runs("npm $TASK")?.isCertain, false);
  assert.equal(runs("echo npm publish"), undefined);
  assert.equal(judging(read("a")).runs("npm"), undefined);
  assert.throws(() => judging(shell("ls")).runs("-f"), /must start with a program/);
});

test("the event's shell and folder and the host's links count", () => {
  const host = new FakeHost();
  host.links.set(`${PROJECT}/web/link`, "/etc");
  const event = tool("run_shell_command", {}, { command: "rm link\\a", shell: "powershell" });
  const [rm] = judging({ ...event, cwd: `${PROJECT}/web` }, host).commands();
  assert.equal(rm.paths[0].resolved, "/etc/a");
});

test("programs are rewritten once each, after any text", () => {
  const rewrite = (text: string) =>
    rewritePrograms(text, judging(shell(text)).runs("npm")?.commands ?? [], "pnpm");
  const text = "\ufeffecho é€😀 npm; for a in 1 2; do NAME i é $(NAME bin); done; NAME";
  assert.equal(rewrite(text.replaceAll("NAME", "npm")), text.replaceAll("NAME", "pnpm"));
  assert.equal(rewrite("$(npm bin)/npm i"), "pnpm i");
  assert.equal(rewrite("npm i; c='npm i'; $c"), undefined);
});

test("stated commands take the place of the event's", () => {
  const host = new FakeHost();
  const task = new PartialWord([{ kind: "text", text: "pub" }, { kind: "unknown" }]);
  host.statedCommands = [command("ls"), command("npm", [task])];
  assert.deepEqual(host.runs("npm publish"), { isCertain: false, commands: [host.commands()[1]] });
  assert.equal(judging(shell("git push"), host).runs("git"), undefined);
  assert.equal(host.analyse().understood, false);
});

test("the repository is the project, once it has a branch", () => {
  const host = new FakeHost();
  assert.equal(host.git(), undefined);
  host.branch = "main";
  assert.deepEqual([host.git("src"), host.isDirty()], [{ root: PROJECT, branch: "main" }, false]);
  host.changed = [`${PROJECT}/a`];
  assert.deepEqual([host.isDirty(), host.changedFiles(HOME)], [true, []]);
  const push = shell("git push o $(git branch --show-current)");
  assert.equal(judging(push, host).runs("git push o main")?.isCertain, true);
});

test("each event starts with no rule", () => {
  const host = new FakeHost();
  judging(shell("ls"), host).nameRule("first");
  assert.equal(host.rule, "first");
  judging(shell("ls"), host);
  assert.equal(host.rule, undefined);
});

test("commands need an event and hookbox", (context) => {
  assert.throws(() => new FakeHost().commands(), /FakeHost.judge/);
  const { env } = process;
  context.after(() => {
    process.env = env;
  });
  process.env = { ...env, HOOKBOX: `${import.meta.dirname}/missing` };
  assert.throws(() => judging(shell("ls")).commands(), /on PATH, or its path in the variable/);
});
