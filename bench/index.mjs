// The benchmark's command line. Each file in commands/ exports a function that adds its sub-command.
import { readdirSync } from "node:fs";
import { Command } from "commander";

const program = new Command("npm run bench --").description("Times countmix, and checks its answers as it goes.");
const folder = new URL("commands/", import.meta.url);
for (const file of readdirSync(folder).sort()) (await import(new URL(file, folder))).default(program);
await program.parseAsync();
