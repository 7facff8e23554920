// Fails the type check if the kit's types and the WIT's differ, even by an optional field.

import type * as commands from "hookbox:hook/commands@0.1.0";
import type * as host from "hookbox:hook/host@0.1.0";
import type * as programs from "hookbox:hook/programs@0.1.0";
import type * as scripts from "hookbox:hook/scripts@0.1.0";
import type * as secrets from "hookbox:hook/secrets@0.1.0";
import type * as wit from "hookbox:hook/types@0.1.0";
import type * as undo from "hookbox:hook/undo@0.1.0";
import type * as workspace from "hookbox:hook/workspace@0.1.0";
import type * as kit from "../src/index.ts";

type Same<A, B> = [Required<A>, Required<B>] extends [Required<B>, Required<A>] ? true : false;
type SameWords<A, B> = [A, B] extends [B, A] ? true : false;
type All<Checks extends true[]> = Checks;

export type Conformance = All<
  [
    Same<kit.Event, wit.Event>,
    Same<kit.ToolCall, wit.ToolCall>,
    Same<kit.TouchedPath, wit.TouchedPath>,
    Same<kit.ModelCall, wit.ModelCall>,
    Same<kit.Outcome, wit.Outcome>,
    Same<kit.Scope, wit.Scope>,
    Same<kit.FileKind, workspace.FileKind>,
    Same<kit.Checkout, workspace.Checkout>,
    Same<kit.CallDetails, host.CallDetails>,
    Same<kit.Place, commands.Place>,
    Same<kit.ProgramOutput, programs.ProgramOutput>,
    Same<kit.Report, undo.Report>,
    Same<kit.KnownValues, secrets.KnownValues>,
    // These have the kit's own words in them, so only their names can be compared.
    SameWords<keyof kit.Command, keyof commands.Command | "mounts">,
    SameWords<keyof kit.CommandPath, keyof commands.CommandPath>,
    SameWords<keyof kit.Analysis, keyof commands.Analysis>,
    SameWords<keyof kit.Script, keyof scripts.Script>,
    SameWords<keyof kit.Step, keyof scripts.Step>,
    SameWords<kit.Loss["kind"], undo.Loss["tag"]>,
    SameWords<kit.Piece["kind"], commands.Piece["tag"]>,
    SameWords<kit.Gap["kind"], commands.Gap["tag"]>,
    SameWords<kit.Machine, commands.Machine["tag"]>,
    keyof (typeof host & typeof commands & typeof workspace) extends keyof kit.Host ? true : false,
  ]
>;
