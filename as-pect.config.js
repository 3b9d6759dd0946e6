// On its own, as-pect succeeds when it finds no spec.
let specs = 0;
process.on("exit", () => {
  if (specs > 0) return;
  console.error("No spec was run.");
  process.exitCode = 1;
});

export default {
  entries: [process.env.SPEC ?? "assembly/__tests__/**/*.spec.ts"],
  include: [],
  disclude: [/node_modules/],
  outputBinary: false,
  instantiate(memory, createImports, instantiate, binary) {
    specs++;
    const host = {
      fail(status, detail) {
        throw new Error(`engine status ${status} (${detail})`);
      },
      progress() {},
    };
    return instantiate(binary, createImports({ env: { memory }, host }));
  },
};
