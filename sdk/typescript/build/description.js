import { readFileSync } from "node:fs";

/** Whether plugin.json in the current folder wants the grant `http`. */
export function wantsHttp() {
  const bytes = readFileSync("plugin.json");
  // Windows PowerShell saves UTF-16.
  const { grants } = JSON.parse(
    new TextDecoder(bytes[0] === 0xff ? "utf-16" : "utf-8").decode(bytes),
  );
  return grants?.http?.length > 0;
}
