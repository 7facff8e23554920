// The real host. It asks WASI afresh on each call, since `configure` sees no grants.

import * as hookbox from "hookbox:hook/host@0.1.0";
import { getEnvironment } from "wasi:cli/environment@0.2.12";
import { getDirectories } from "wasi:filesystem/preopens@0.2.12";
import type { Descriptor, DescriptorFlags, OpenFlags } from "wasi:filesystem/types@0.2.12";
import type { Host } from "../src/index.ts";

const CHUNK = 65536n;

export const host: Host = {
  log: (message) => hookbox.log(String(message)),
  payload: () => hookbox.payload(),
  resolve: (path) => hookbox.resolve(path),
  ownFolders: () => hookbox.ownFolders(),
  getState: (scope, key) => hookbox.getState(scope, key) ?? undefined,
  setState: (scope, key, value) => hookbox.setState(scope, key, value),
  env: (name) => getEnvironment().find(([key]) => key === name)?.[1],

  readFile(path) {
    try {
      return readAll(open(path, {}, { read: true }));
    } catch (error) {
      if (errorCode(error) === "no-entry") {
        return undefined;
      }
      throw new Error(`cannot read ${path}: ${errorCode(error)}`);
    }
  },

  writeFile(path, text) {
    try {
      const file = open(path, { create: true, truncate: true }, { write: true });
      const bytes = new TextEncoder().encode(text);
      for (let done = 0n; done < bytes.length; ) {
        done += file.write(bytes.slice(Number(done)), done);
      }
    } catch (error) {
      throw new Error(`cannot write ${path}: ${errorCode(error)}`);
    }
  },
};

function open(path: string, how: OpenFlags, access: DescriptorFlags): Descriptor {
  const [innermost] = getDirectories()
    .filter(([, folder]) => path.startsWith(`${folder}/`))
    .sort(([, a], [, b]) => b.length - a.length);
  if (!innermost) {
    throw new Error("it is in no granted folder");
  }
  const [folder, name] = innermost;
  return folder.openAt({ symlinkFollow: true }, path.slice(name.length + 1), how, access);
}

function readAll(file: Descriptor): string {
  const bytes = new Uint8Array(Number(file.stat().size));
  let done = 0;
  while (done < bytes.length) {
    const [chunk] = file.read(CHUNK, BigInt(done));
    if (chunk.length === 0) {
      break;
    }
    bytes.set(chunk.slice(0, bytes.length - done), done);
    done += chunk.length;
  }
  return new TextDecoder().decode(bytes.subarray(0, done));
}

/** WASI's error code comes bare or as an error's payload, depending on the engine. */
function errorCode(error: unknown): string {
  const { payload, message } = Object(error);
  return String(payload ?? message ?? error);
}
