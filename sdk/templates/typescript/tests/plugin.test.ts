import assert from "node:assert/strict";
import { test } from "node:test";
import { FakeHost, shell } from "hookbox-sdk/testing";
import Policy from "../src/plugin.ts";

test("publishing is denied and a mention is not", () => {
  const policy = new Policy({});
  assert.equal(new FakeHost().judge(policy, shell("npm -w web publish")).verdict, "deny");
  assert.equal(new FakeHost().judge(policy, shell("echo npm publish")).verdict, "no-opinion");
});
