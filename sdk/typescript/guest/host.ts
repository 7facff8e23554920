// The real host. It asks WASI nothing ahead of an event, since `configure` sees no grants.

import * as hookbox from "hookbox:hook/host@0.1.0";
import * as workspace from "hookbox:hook/workspace@0.1.0";
import { getEnvironment } from "wasi:cli/environment@0.2.12";
import { getDirectories } from "wasi:filesystem/preopens@0.2.12";
import type { Descriptor, DescriptorFlags, OpenFlags } from "wasi:filesystem/types@0.2.12";
import type { Host } from "../src/index.ts";
import { analyse, input, runs } from "./commands.ts";
import { errorText, oneOf, optionalText, text } from "./errors.ts";
import { services } from "./services.ts";

const CHUNK = 65536;
const FILE_KINDS = ["settings", "logins", "hooks"] as const;
const SCOPES = ["session", "project"] as const;

/** Asked for once, since each answer takes up new handles. */
let folders: [Descriptor, string][] | undefined;

export const host: Host = {
  ...services,
  log: (message) => hookbox.log(text(String(message))),
  payload: () => hookbox.payload(),
  resolve: (path) => hookbox.resolve(text(path)),
  ownFolders: () => hookbox.ownFolders(),
  approvedFiles: () => hookbox.approvedFiles(),
  projectRoots: () => workspace.projectRoots(),
  agentFiles: (kind) => workspace.agentFiles(oneOf(FILE_KINDS, kind)),
  relocations: (paths) => workspace.relocations(paths.map((path) => text(path))),
  isFolder: (path) => workspace.isFolder(text(path)),
  analyse,
  commands: () => analyse().commands,
  input,
  runs,
  nameRule: (id) => hookbox.nameRule(text(id)),
  isDirty: (path = ".") => workspace.isDirty(text(path)),
  changedFiles: (path = ".") => workspace.changedFiles(text(path)),
  getState: (scope, key) => hookbox.getState(oneOf(SCOPES, scope), text(key)) ?? undefined,
  setState: (scope, key, value) =>
    hookbox.setState(oneOf(SCOPES, scope), text(key), optionalText(value)),
  env: (name) => getEnvironment().find(([key]) => key === name)?.[1],

  details() {
    const { id, exitCode, permissionMode } = hookbox.details();
    return {
      id: id ?? undefined,
      exitCode: exitCode ?? undefined,
      permissionMode: permissionMode ?? undefined,
    };
  },

  git(path = ".") {
    const checkout = workspace.git(text(path));
    return checkout ? { root: checkout.root, branch: checkout.branch ?? undefined } : undefined;
  },

  readFile(path) {
    try {
      using file = open(path, {}, { read: true });
      return readAll(file);
    } catch (error) {
      if (errorText(error) === "no-entry") {
        return undefined;
      }
      throw new Error(`cannot read ${path}: ${errorText(error)}`);
    }
  },

  writeFile(path, content) {
    try {
      const bytes = new TextEncoder().encode(text(content));
      using file = open(path, { create: true, truncate: true }, { write: true });
      for (let done = 0; done < bytes.length; ) {
        done += Number(file.write(bytes.slice(done, done + CHUNK), BigInt(done)));
      }
    } catch (error) {
      throw new Error(`cannot write ${path}: ${errorText(error)}`);
    }
  },
};

function open(path: string, how: OpenFlags, access: DescriptorFlags): Descriptor {
  folders ??= getDirectories();
  const [innermost] = folders
    .filter(([, folder]) => path.startsWith(`${folder}/`))
    .sort(([, a], [, b]) => b.length - a.length);
  if (!innermost) {
    throw new Error("it is not an absolute path in a granted folder that exists");
  }
  const [folder, name] = innermost;
  return folder.openAt({ symlinkFollow: true }, text(path).slice(name.length + 1), how, access);
}

function readAll(file: Descriptor): string {
  const bytes = new Uint8Array(Number(file.stat().size));
  let done = 0;
  while (done < bytes.length) {
    const [chunk] = file.read(BigInt(CHUNK), BigInt(done));
    if (chunk.length === 0) {
      break;
    }
    bytes.set(chunk.slice(0, bytes.length - done), done);
    done += chunk.length;
  }
  return new TextDecoder().decode(bytes.subarray(0, done));
}
