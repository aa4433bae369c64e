import { expect, test } from 'vitest';
import { estimateTokens } from '../../../../core/model/tokens.ts';
import { buildPrompt } from '../../../../processors/generate/context/prompt.ts';
import { createProject } from '../../../support/workspace.ts';

const FILES = {
  'CLAUDE.md': 'ROOT_RULE',
  'src/AGENTS.md': 'SRC_RULE',
  'web/AGENTS.md': 'WEB_RULE',
  'skills/a.md': 'SKILL',
  'src/cart/total.ts': "import { tax } from '../tax.js';\n// TOTAL\n",
  'src/cart/items.ts': '// SIBLING',
  'src/tax.ts': '// IMPORTED',
  'src/page.ts': "import {\n  total,\n} from './cart/total';\n// IMPORTER",
  'src/money.ts': '// LANDED',
  'src/other/far.ts': '// UNRELATED',
  'test/cart/total.test.ts': '// ITS_TEST',
  'docs/gotchas/rounding.md': 'GOTCHA: round half to even.',
  'docs/gotchas/dns.md': 'FAR_GOTCHA: resolvers cache.',
  'docs/guide.md': '# Discounts\nPASSAGE\n\n# Deploying\nFAR_PASSAGE',
  '.env': 'HUSH',
  'yarn.lock': 'HUSH',
};
const task = {
  title: 'Apply discounts before rounding',
  requirements: ['REQUIREMENT'],
  criteria: ['CRITERION'],
  checks: [{ command: 'npm run one', expected: null }],
  role: 'improve',
  files: [
    { path: 'src/cart/total.ts', action: 'UPDATE' as const },
    { path: '.env', action: null },
    { path: 'yarn.lock', action: null },
  ],
};

async function promptsFor(files: Record<string, string> | null) {
  const project = await createProject(files);
  const prompt = async (options: Parameters<typeof project.open>[0], maxTokens = 100_000) => {
    const { assignment, workspace } = await project.open(options);
    return buildPrompt(project.mirror, assignment, workspace, { maxTokens });
  };
  return { project, prompt };
}

test('a task gets what bears on it and nothing else, after a prefix that all tasks share', async () => {
  const { project, prompt } = await promptsFor(FILES);
  const config = { skills: ['skills/a.md'], roles: { improve: 'OWN_ROLE' } };
  const landed = [
    { id: '0', title: 'Money', distance: 1, paths: ['src/money.ts'], summary: 'SUMMARY', caveats: [] },
  ];
  const first = await prompt({ task, config, landed, hint: 'HINT' });
  const wanted =
    'SRC_RULE TOTAL SIBLING IMPORTED IMPORTER LANDED SUMMARY ITS_TEST GOTCHA PASSAGE REQUIREMENT CRITERION OWN_ROLE HINT improving';
  expect([...wanted.split(' '), 'npm run one'].filter((word) => !first.task.includes(word))).toEqual([]);
  expect(first.task).not.toMatch(/ROOT_RULE|WEB_RULE|UNRELATED|FAR_|HUSH/);
  expect(first.shared.join()).toMatch(/left-pad.*ROOT_RULE.*SKILL.*src\/cart\/ items.ts total.ts.*# Plan/s);

  await project.repo.commit({ 'CLAUDE.md': 'NEW_RULE', 'new.ts': '' });
  const second = await prompt({ task: { id: '2' }, config });
  expect(second.task).toContain('NEW_RULE');
  // Another limit misses the cache, as another pod would.
  expect((await prompt({ task: { id: '2' }, config }, 100_002)).shared).toEqual(first.shared);
  await expect(prompt({ config: { skills: ['no.md'] } })).rejects.toThrow('skills names no.md');
});

test('the least relevant goes first, and never the task', async () => {
  const { prompt } = await promptsFor({ ...FILES, 'src/tax.ts': '// 税金の計算\n'.repeat(9000) });
  const filler = Array.from(
    { length: 400 },
    (_, index) => `## Part ${index}\n${'Words of no concern. '.repeat(20)}\n`,
  );
  const spec = `# Plan\n${filler.join('')}## Discounts\nLATE_RULE\n`;
  for (const maxTokens of [3000, 5000, 30_000]) {
    const { shared, task: message } = await prompt({ task, spec }, maxTokens);
    expect(estimateTokens(shared.join('') + message)).toBeLessThanOrEqual(maxTokens);
    expect(message).toMatch(/TOTAL.*LATE_RULE.*REQUIREMENT/s);
  }
  expect((await prompt({ task, spec }, 10)).task).toMatch(/^<task>.*REQUIREMENT.*<\/task>$/s);
});

test('a repair sees its edits, the failing command and the useful part of the output', async () => {
  const { project, prompt } = await promptsFor(null);
  const earlier = await project.open();
  await earlier.create('a.py', 'FIRST_TRY = 1\n');
  const noise = '✓ reports an error\n'.repeat(1500);
  const detail = `$ pytest\n${noise}AssertionError: 1 != 2\n${noise}1 failed`;
  const { task: message } = await prompt({
    previousChange: earlier.workspace.change(),
    failures: [{ class: 'permanent', cause: 'check', message: 'pytest exited with code 1', detail }],
  });
  expect(message).toMatch(/\$ pytest.*AssertionError: 1 != 2.*1 failed.*FIRST_TRY/s);
  expect(message.length).toBeLessThan(3000);
});

test('the first task learns the checks, what the sandbox lacks, what is generated and what is left out', async () => {
  const { prompt } = await promptsFor({
    'package.json': JSON.stringify({
      scripts: { build: 'tsc && esbuild a.ts --outdir=./public/js/', test: 'node --test' },
    }),
    'tsconfig.json': '{\n  // "outDir": "src",\n  "compilerOptions": { "outDir": "./lib" }\n}',
    '.gitattributes': 'api/*.pb.go linguist-generated=true\nsrc/* linguist-generated=false\n',
    'lib/a.js': '',
    'public/js/a.js': '',
    'src/a.ts': '',
    'handmade/dist/a.js': '',
  });
  const leftOut = [{ id: '4', title: 'Add the database', reason: 'left out by --only' }];
  const { shared, task } = await prompt({ leftOut, config: { sandbox: { env: ['MY_URL'] } } });
  expect(task).toMatch(/Task 4: Add the database \(left out by --only\).*project's checks:.*npm test/s);
  expect(shared[1]).toMatch(/no network.*apart from MY_URL/s);
  expect(shared[1]!.match(/^- .*, (by|as) .*/gm)).toEqual([
    '- lib/, by the "build" script of package.json',
    '- public/js/, by the "build" script of package.json',
    '- api/*.pb.go, as .gitattributes says',
  ]);
  expect((await prompt({ config: { sandbox: { network: true } } })).shared[1]).not.toContain('no network');
});

test("a plan's own specs are shown whole, and docs that a task has rewritten are not shown", async () => {
  const old = (name: string) => `# Discounts ${name}\nOLD_${name} discounts are applied after rounding.\n`;
  const { project, prompt } = await promptsFor({
    'src/cart/total.ts': '',
    'docs/a.md': old('A'),
    'docs/b.md': old('B'),
  });
  const companions = [{ path: 'specs/cart/spec.md', text: 'NEW_RULE' }];
  const withSpecs = await prompt({ task, companions, config: { maxTurns: 1 } });
  expect(withSpecs.shared[1]).toContain('NEW_RULE');
  expect(withSpecs.task.match(/OLD_\w/g)).toHaveLength(1);

  await project.repo.commit({ 'docs/a.md': '# Discounts\nRewritten.\n' });
  expect((await prompt({ task })).task.match(/OLD_\w/g)).toEqual(['OLD_B']);
});
