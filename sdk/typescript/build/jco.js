// Runs the pinned jco on the kit's world.

import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const JCO = new URL("..", import.meta.resolve("@bytecodealliance/jco"));
/** The stack of jco and its bundler, which would bury what is wrong with the plugin. */
const OWN_TRACE = /^ +at .*(file:\/\/|node:).*\n( +errors: .*\n\}\n)?|^\(jco \w+\) /gm;

const WORLD = `package hookbox:typescript;

world plugin {
    include hookbox:hook/hook@0.1.0;
    import wasi:cli/environment@0.2.12;
    import wasi:filesystem/preopens@0.2.12;
    import wasi:random/insecure@0.2.12;
}
`;

/**
 * Runs a jco command whose arguments name `folder/wit`, after putting the world there: Hookbox's
 * own, and the parts of WASI behind `Math.random` and the grants `env`, `read` and `write`.
 * @param {string} folder
 * @param {(wit: string) => string[]} command
 */
export function jco(folder, command) {
  const wit = join(folder, "wit");
  mkdirSync(wit, { recursive: true });
  writeFileSync(join(wit, "plugin.wit"), WORLD);
  const copy = { recursive: true };
  cpSync(new URL("lib/wit/builtin/0.2.12", JCO), join(wit, "deps"), copy);
  cpSync(new URL("../../../wit", import.meta.url), join(wit, "deps/hookbox"), copy);
  const program = fileURLToPath(new URL("dist/jco.js", JCO));
  const ran = spawnSync(process.execPath, [program, ...command(wit)], { encoding: "utf8" });
  if (ran.status !== 0) {
    throw ran.error ?? `${ran.stderr}${ran.stdout}`.replace(OWN_TRACE, "").trim();
  }
  // All that it prints on standard output is a temporary path.
  process.stderr.write(ran.stderr);
}
