// Fails the type check if the kit's types and the WIT's differ, even by an optional field.

import type * as commands from "hookbox:hook/commands@0.1.0";
import type * as host from "hookbox:hook/host@0.1.0";
import type * as wit from "hookbox:hook/types@0.1.0";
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
    // These have the kit's own words in them, so only their names can be compared.
    SameWords<keyof kit.Command, keyof commands.Command | "mounts">,
    SameWords<keyof kit.CommandPath, keyof commands.CommandPath>,
    SameWords<keyof kit.Analysis, keyof commands.Analysis>,
    SameWords<kit.Piece["kind"], commands.Piece["tag"]>,
    SameWords<kit.Gap["kind"], commands.Gap["tag"]>,
    SameWords<kit.Machine, commands.Machine["tag"]>,
    keyof (typeof host & typeof commands & typeof workspace) extends keyof kit.Host ? true : false,
  ]
>;
