// The `Services` of `FakeHost`.

import type { Word } from "./commands.ts";
import type { KnownValues, Loss, ProgramOutput, Report, Script, Services } from "./services.ts";

/** It answers from its fields, and records what it is asked to do. Paths are absolute. */
export abstract class FakeServices implements Services {
  /** What `run` gives for each name. */
  readonly programs = new Map<string, Partial<ProgramOutput>>();
  readonly ran: { name: string; args: string[]; stdin: string }[] = [];
  /** The paths for which `exists` holds. With no list, it cannot tell. */
  existing: string[] | undefined;
  readonly committed: string[] = [];
  readonly agentsOwn: string[] = [];
  /** What `keep` reports for every loss. */
  report: Report = { stake: "unknown", names: [], count: 0, isScratch: false };
  readonly kept: Loss[] = [];
  turns = 0;
  statedScripts: Script[] = [];
  readonly appendedFiles = new Map<number, Word[]>();
  isMalformed = false;
  knownValues: KnownValues = { found: [], unread: [] };
  redacts = false;
  readonly knownFiles: string[] = [];
  readonly privateKeys = new Map<string, boolean>();

  abstract resolve(path: string): string;

  run(name: string, args: string[] = [], stdin = ""): ProgramOutput {
    this.ran.push({ name, args, stdin });
    const output = this.programs.get(name);
    if (!output) {
      throw new Error(`the fake host has no program ${name}`);
    }
    return { exitCode: 0, stdout: "", stderr: "", isCut: false, ...output };
  }

  exists(path: string): boolean | undefined {
    return this.existing?.includes(this.resolve(path));
  }

  isCommitted(path: string): boolean {
    return this.committed.includes(this.resolve(path));
  }

  isAgentsOwn(path: string): boolean {
    return this.agentsOwn.some((own) => `${this.resolve(path)}/`.startsWith(`${own}/`));
  }

  keep(losses: Loss[]): Report[] {
    this.kept.push(...losses);
    return losses.map(() => this.report);
  }

  startTurn(): void {
    this.turns += 1;
  }

  noteFolder(path: string): void {
    if (this.exists(path) === false) {
      this.agentsOwn.push(this.resolve(path));
    }
  }

  scripts(): Script[] {
    return this.statedScripts;
  }

  appended(index: number): Word[] {
    return this.appendedFiles.get(index) ?? [];
  }

  hasSyntaxError(): boolean {
    return this.isMalformed;
  }

  secretsInOutput(): KnownValues {
    return this.knownValues;
  }

  willRedact(): boolean {
    return this.redacts;
  }

  knowsSecretsOf(path: string): boolean {
    return this.knownFiles.includes(this.resolve(path));
  }

  holdsPrivateKey(path: string): boolean | undefined {
    return this.privateKeys.get(this.resolve(path));
  }
}
