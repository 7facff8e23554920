// Stands in for `process.env`. jco's own is filled once, during the build, and so is always empty.

import { getEnvironment } from "wasi:cli/environment@0.2.12";

const variables = () => Object.fromEntries(getEnvironment());

export default new Proxy(
  {},
  {
    get: (_, name) => Reflect.get(variables(), name),
    has: (_, name) => name in variables(),
    ownKeys: () => Object.keys(variables()),
    getOwnPropertyDescriptor: (_, name) => Object.getOwnPropertyDescriptor(variables(), name),
  },
);
