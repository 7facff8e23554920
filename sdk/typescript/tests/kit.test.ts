import assert from "node:assert/strict";
import { test } from "node:test";
import { describe, type SourceLines } from "../guest/errors.ts";
import { approve, ask, deny, halt, pass, rewrite } from "../src/index.ts";
import { after, FakeHost, HOME, PROJECT, read, shell, write } from "../src/testing.ts";

test("each constructor gives its verdict", () => {
  const outcomes = [pass(), approve("a"), ask("a"), deny("a"), halt("a")];
  assert.deepEqual(
    outcomes.map((outcome) => [outcome.verdict, outcome.halt]),
    [
      ["no-opinion", false],
      ["approve", false],
      ["ask", false],
      ["deny", false],
      ["no-opinion", true],
    ],
  );
  assert.equal(rewrite({ tag: "command", val: "ls" }).rewrite?.val, "ls");
});

test("events look as the host's do", () => {
  const event = after(shell("ls"), "a.txt");
  assert.deepEqual(
    [event.name, event.tool?.command, event.tool?.output],
    ["AfterTool", "ls", "a.txt"],
  );
  assert.equal(write("ok/../.env", "").tool?.paths[0].resolved, `${PROJECT}/.env`);
  assert.equal(read("~/.netrc").tool?.paths[0].resolved, `${HOME}/.netrc`);
});

test("the fake host follows links before ..", () => {
  const host = new FakeHost();
  host.links.set(`${PROJECT}/link`, "/etc/ssh");
  assert.equal(host.resolve("link/../passwd"), "/etc/passwd");
  assert.equal(host.resolve("/../.."), "/");
});

test("the fake host keeps scopes apart", () => {
  const host = new FakeHost();
  host.setState("session", "key", "value");
  assert.equal(host.getState("session", "key"), "value");
  assert.equal(host.getState("project", "key"), undefined);
  host.setState("session", "key", undefined);
  assert.equal(host.getState("session", "key"), undefined);
});

test("an error names the innermost place in the plugin's own source", () => {
  const error = new RangeError("too far");
  error.stack = "at kit (/main.ts:1:4)\nat inner (/main.ts:3:9)\nat outer (/main.ts:2:1)";
  const lines: SourceLines = [
    [],
    [[0, "src/plugin.ts:5"]],
    [
      [0, "src/rules.ts:7"],
      [8, "src/rules.ts:8"],
      [20, "src/rules.ts:9"],
    ],
  ];
  assert.equal(describe(error, lines), "RangeError: too far (at src/rules.ts:8)");
  assert.equal(describe("plain", lines), "plain");
});
