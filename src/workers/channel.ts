// What starts a worker and talks to it. It loads side by side with the first worker's script.
export { wrap } from "comlink";
export { copyToSend } from "./buffers.ts";
export { spawn } from "./spawn.ts";
