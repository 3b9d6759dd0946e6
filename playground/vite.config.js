import { defineConfig } from "vite";

export default defineConfig({
  // Relative addresses let the built site be served from any folder.
  base: "./",
  // The polyfill preloads with fetch, which the page's policy forbids. The engine alone passes the usual size warning.
  build: { modulePreload: { polyfill: false }, chunkSizeWarningLimit: 1500 },
  worker: { format: "es" },
});
