import assert from "node:assert/strict";
import { test } from "node:test";
import { FakeHost, shell } from "hookbox-sdk/testing";
import Policy from "../src/plugin.ts";

test("publishing is denied and testing is not", () => {
  const policy = new Policy({});
  assert.equal(policy.onEvent(shell("npm publish"), new FakeHost()).verdict, "deny");
  assert.equal(policy.onEvent(shell("npm test"), new FakeHost()).verdict, "no-opinion");
});
