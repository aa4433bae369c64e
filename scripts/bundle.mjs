// Node would otherwise find, read and link about 1,000 files before a build's first model call.
import { chmodSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

const readJson = (name) => JSON.parse(readFileSync(join(ROOT, name), 'utf8'));

/** Libraries that every build starts with, none of which reads a file of its own. The rest load from node_modules. */
const INLINED = [
  ...['@anthropic-ai/sdk', 'bullmq', 'commander', 'diff', 'drizzle-orm', 'execa', 'fastest-levenshtein'],
  ...['ioredis', 'log-update', 'lru-cache', 'markdown-it', 'picomatch', 'pino', 'postgres', 'semver'],
  ...['smol-toml', 'zod'],
];

/** What those libraries load only if it is installed. */
const OPTIONAL = ['@valkey/valkey-glide', 'msgpackr-extract', 'pg', 'supports-color'];

/** For the CommonJS modules that they depend on. */
const REQUIRE =
  "import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);";

/** The source's entries in tsconfig.json. */
export const SOURCE = readJson('tsconfig.json').include;

/** Writes the CLI to `dist`/cli, and the files that the source reads at run time to their places in `dist`. */
export async function bundleCli(dist) {
  const outdir = join(dist, 'cli');
  const { dependencies, peerDependencies } = readJson('package.json');
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: ['cli/main.ts'],
    outdir,
    bundle: true,
    external: ['esbuild', ...OPTIONAL, ...Object.keys({ ...dependencies, ...peerDependencies })].filter(
      (name) => !INLINED.includes(name),
    ),
    splitting: true,
    // Node reads it sooner without comments and indents. Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    banner: { js: REQUIRE },
    metafile: true,
    plugins: [{ name: 'source', setup: adaptSource }],
  });
  refuseLostExports(metafile.inputs);
  chmodSync(join(outdir, 'main.js'), 0o755);
  writeFileSync(join(outdir, 'LICENSES.txt'), listLicenses(Object.keys(metafile.inputs)));
  for (const folder of SOURCE.filter((entry) => !entry.endsWith('.ts'))) {
    cpSync(join(ROOT, folder), join(dist, folder), {
      recursive: true,
      filter: (path) => !/\.tsx?$|tsconfig\.json$/.test(path),
    });
  }
  await bundlePages(join(dist, 'dashboards/web'));
}

async function bundlePages(outdir) {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: ['dashboards/web/main.tsx', 'dashboards/web/layout-worker.ts'],
    outdir,
    bundle: true,
    format: 'esm',
    metafile: true,
  });
  writeFileSync(join(outdir, 'LICENSES.txt'), listLicenses(Object.keys(metafile.inputs)));
}

/**
 * A module finds its prompts, pages or migrations from where it would have been. A library that it loads
 * on first use is inlined like any other, for which esbuild has to see a plain `require`.
 */
function adaptSource({ onLoad }) {
  onLoad({ filter: /\.ts$/ }, ({ path }) => {
    const ownUrl = `new URL(${JSON.stringify(`../${relative(ROOT, path)}`)}, import.meta.url)`;
    const contents = readFileSync(path, 'utf8')
      .replace(/createRequire\(import\.meta\.url\)\('(.+?)'\)/g, (call, name) =>
        INLINED.includes(name) ? `require('${name}')` : call,
      )
      .replaceAll('import.meta.url', ownUrl);
    return { loader: 'ts', contents };
  });
}

/** In a chunk of its own, a CommonJS library has only a default export, though Node and the types give it names. */
function refuseLostExports(inputs) {
  for (const [file, { imports }] of Object.entries(inputs)) {
    const lost = imports.find(
      ({ kind, path }) => kind === 'dynamic-import' && inputs[path]?.format === 'cjs',
    );
    if (lost)
      throw new Error(`${file}: import('${lost.original}') loses its names when inlined. Use createRequire.`);
  }
}

function listLicenses(inputs) {
  const folders = new Set(
    inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const notices = [...folders].sort().map((folder) => {
    const read = (name) => readFileSync(join(ROOT, folder, name), 'utf8');
    const { name, version, license } = readJson(join(folder, 'package.json'));
    const files = readdirSync(join(ROOT, folder)).filter((file) => /licen[cs]e|^notice/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map(read)].join('\n\n');
  });
  return ['The files in this folder include these libraries.', ...notices].join(`\n\n${'-'.repeat(80)}\n`);
}
