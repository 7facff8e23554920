// Stands in for `process.env`. jco's own is filled once, during the build, and so is always empty.

import { host } from "./host.ts";

export default new Proxy({}, { get: (_, name) => host.env(String(name)) });
