// Writes the WIT's types to generated/, for checking guest/ against them.

import { jco } from "./jco.js";

jco("generated", (wit) => ["guest-types", wit, "--out-dir", "generated", "--quiet"]);
