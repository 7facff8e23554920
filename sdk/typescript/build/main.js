// Builds the plugin in the current folder: node build/main.js OUTPUT.wasm

import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { wantsHttp } from "./description.js";
import { jco } from "./jco.js";

const ENTRY = fileURLToPath(new URL("../guest/main.ts", import.meta.url));
const BUNDLING = fileURLToPath(new URL("bundle.config.js", import.meta.url));

// QuickJS starts sooner and is far smaller, but only StarlingMonkey has `fetch` without async WASI.
const QUICKJS = ["--backend", "quickjs", "--backend-qjs-disable-async"];
const STARLINGMONKEY = ["--disable", "fetch-event"];

const output = resolve(process.argv[2] ?? "plugin.wasm");
const scratch = mkdtempSync(join(tmpdir(), "hookbox-"));
try {
  const engine = wantsHttp() ? STARLINGMONKEY : QUICKJS;
  mkdirSync(dirname(output), { recursive: true });
  const options = ["--bundle-config", BUNDLING, "--out", output, ...engine];
  jco(scratch, (wit) => ["componentize", ENTRY, "--wit", wit, ...options]);
} catch (error) {
  console.error(String(error));
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true });
}
