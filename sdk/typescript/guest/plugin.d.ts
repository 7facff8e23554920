/** The build points this at the plugin's src/plugin.ts. */
declare module "hookbox:plugin" {
  const Hook: new (config: unknown) => import("../src/index.ts").Plugin;
  export default Hook;
}
