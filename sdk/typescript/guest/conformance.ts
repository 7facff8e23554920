// Fails the type check if the kit's types and the WIT's differ, even by an optional field.

import type * as host from "hookbox:hook/host@0.1.0";
import type * as wit from "hookbox:hook/types@0.1.0";
import type * as kit from "../src/index.ts";

type Same<A, B> = [Required<A>, Required<B>] extends [Required<B>, Required<A>] ? true : false;
type All<Checks extends true[]> = Checks;

export type Conformance = All<
  [
    Same<kit.Event, wit.Event>,
    Same<kit.ToolCall, wit.ToolCall>,
    Same<kit.TouchedPath, wit.TouchedPath>,
    Same<kit.ModelCall, wit.ModelCall>,
    Same<kit.Outcome, wit.Outcome>,
    Same<kit.Scope, wit.Scope>,
    Same<kit.FileKind, host.FileKind>,
    Same<kit.ShellCall, host.ShellCall>,
    keyof typeof host extends keyof kit.Host ? true : false,
  ]
>;
