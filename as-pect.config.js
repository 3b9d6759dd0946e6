export default {
  entries: [process.env.SPEC ?? "assembly/__tests__/**/*.spec.ts"],
  include: [],
  disclude: [/node_modules/],
  outputBinary: false,
  instantiate(memory, createImports, instantiate, binary) {
    const host = {
      fail(status, detail) {
        throw new Error(`engine status ${status} (${detail})`);
      },
      progress() {},
    };
    return instantiate(binary, createImports({ env: { memory }, host }));
  },
};
