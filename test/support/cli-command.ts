import { fileURLToPath } from 'node:url';

/** Starts the CLI from any folder. */
export const cliCommand: [string, ...string[]] = [
  process.execPath,
  '--import',
  new URL('../../node_modules/tsx/dist/loader.mjs', import.meta.url).href,
  fileURLToPath(new URL('../../cli/main.ts', import.meta.url)),
];
