// What the kit adds to jco's bundling of the plugin in the current folder.

import { SourceMap } from "node:module";
import { relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { wantsHttp } from "./description.js";

const KIT = fileURLToPath(new URL("..", import.meta.url));

/** @type {import("rolldown").Plugin} */
const finish = {
  name: "hookbox",
  generateBundle(_, bundle) {
    for (const [name, chunk] of Object.entries(bundle)) {
      if (chunk.type === "asset") {
        delete bundle[name];
        continue;
      }
      const missing = chunk.imports.find((name) => !/^(wasi|hookbox):/.test(name));
      if (missing) {
        this.error(explainMissing(missing.replace(/^jco:node\/(.*)@.*/, "node:$1")));
      }
      const lines = sourceLines(chunk.code, new SourceMap(JSON.parse(String(chunk.map))));
      chunk.code += `\nconst HOOKBOX_SOURCE_LINES = ${JSON.stringify(lines)};\n`;
    }
  },
};

/** @param {string} name */
function explainMissing(name) {
  return name.startsWith("node:http")
    ? "the plugin uses HTTP. It has only `fetch`, and only if plugin.json wants the grant `http`"
    : `the plugin needs ${name}, which is not installed or not in the sandbox`;
}

/**
 * For each line of the bundle, the columns at which it takes up a line of the plugin's own source,
 * with that `file:line`. The bundler joins lines, such as an `if` and its one statement.
 * @param {string} code
 * @param {SourceMap} map
 */
function sourceLines(code, map) {
  return code.split("\n").map((text, line) => {
    /** @type {[number, string][]} */
    const parts = [];
    for (const { index: column } of text.matchAll(/\w+|\S/g)) {
      const place = ownPlace(map, line, column);
      if (!place) {
        break;
      }
      if (place !== parts.at(-1)?.[1]) {
        parts.push([column, place]);
      }
    }
    return parts;
  });
}

/**
 * @param {SourceMap} map
 * @param {number} line
 * @param {number} column
 */
function ownPlace(map, line, column) {
  const entry = map.findEntry(line, column);
  if (!("originalSource" in entry) || entry.generatedLine !== line) {
    return "";
  }
  const file = resolve(entry.originalSource);
  const isOwn = !file.startsWith(KIT) && !file.includes("node_modules");
  return isOwn ? `${relative(".", file).replaceAll(sep, "/")}:${entry.originalLine + 1}` : "";
}

const quickJsLacks = { URL: ["node:url", "URL"], URLSearchParams: ["node:url", "URLSearchParams"] };

export default {
  plugins: [finish],
  external: [/^hookbox:hook\//],
  tsconfig: false,
  // jco rewrites its own shims without a map, and only the plugin's lines are looked up.
  checks: { sourcemapBroken: false },
  resolve: { alias: { "hookbox:plugin": resolve("src/plugin.ts") } },
  transform: {
    target: "es2024",
    define: { HOOKBOX_ASYNC: String(wantsHttp()) },
    inject: {
      console: [resolve(KIT, "guest/console.ts"), "default"],
      "process.env": [resolve(KIT, "guest/environment.ts"), "default"],
      ...(wantsHttp() ? {} : quickJsLacks),
    },
  },
  output: { dir: resolve("."), sourcemap: "hidden" },
};
