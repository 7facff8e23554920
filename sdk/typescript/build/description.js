import { readFileSync } from "node:fs";

/** Whether plugin.json in the current folder wants the grant `http`. */
export function wantsHttp() {
  const { grants } = JSON.parse(new TextDecoder().decode(readFileSync("plugin.json")));
  return grants?.http?.length > 0;
}
