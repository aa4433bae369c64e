import { expect, test } from 'vitest';
import { findNamed } from '../../../../processors/generate/context/named.ts';
import { buildPrompt } from '../../../../processors/generate/context/prompt.ts';
import { createProject } from '../../../support/workspace.ts';

const FILES = {
  'src/graph/resolver.ts': 'export async function resolveSchema(name: string) {}\n// RESOLVER\n',
  'src/graph/builtin.ts': 'export const TDD_SCHEMA = {};\r\n',
  'src/graph/index.ts': "export { TDD_SCHEMA } from './builtin.ts';\n",
  'src/cli/index.ts': 'resolveSchema("a");\nif (resolveSchema(b)) {\n  const hitCount = 1;\n}\n',
  'src/index.ts': '',
  'src/cart.js': 'class Cart {\r\n  addItem(item) {\r\n  }\r\n}\r\n',
  'dist/resolver.js': 'export async function resolveSchema(name) {}\n',
  'app/models.py': 'MAX_SIZE = 3\n\nclass Order:\n    def total_price(self):\n        pass\n',
  'server/run.go': 'func (s *Server) HandleLogin(w Writer) {\n}\n',
  'lib/src/lib.rs': 'pub(crate) fn parse_header() {}\n',
  'java/Bank.java': 'class Bank {\n    public static int withdrawAll(int id)\n    {}\n}\n',
  'config/secrets.json': '{}',
};

test('a symbol or a bare name leads to its file', async () => {
  const project = await createProject(FILES);
  const find = async (title: string, rest = {}) => {
    const { workspace, assignment } = await project.open({ task: { title }, ...rest });
    return [...new Set((await findNamed(workspace.overlay, assignment)).flatMap(({ likely }) => likely))];
  };
  const cases = {
    'Update `resolveSchema()` to read folders': ['src/graph/resolver.ts'],
    'Make resolveSchema faster': ['src/graph/resolver.ts'],
    'Remove builtin.ts.': ['src/graph/builtin.ts'],
    'Tidy `cli/index.ts`': ['src/cli/index.ts'],
    'Update `index.ts` (remove `TDD_SCHEMA`)': ['src/graph/index.ts', 'src/graph/builtin.ts'],
    'Validate in `Cart.addItem`': ['src/cart.js'],
    'Raise MAX_SIZE': ['app/models.py'],
    'Round `total_price`': ['app/models.py'],
    'Add a field to `Order`': ['app/models.py'],
    'Log in HandleLogin': ['server/run.go'],
    'Fix parse_header': ['lib/src/lib.rs'],
    'Fix withdrawAll()': ['java/Bank.java'],
    'Order the list, and show `hitCount`': [],
    'Read secrets.json, ../x.ts and /etc/a.conf': [],
    'Update index.ts': [],
  };
  for (const [title, paths] of Object.entries(cases)) expect(await find(title), title).toEqual(paths);

  const landed = [{ id: '0', title: '', distance: 2, paths: ['src/cli/run.ts'], summary: '', caveats: [] }];
  expect(await find('Update index.ts', { landed })).toEqual(['src/cli/index.ts']);
});

test('the prompt shows the file, and lists the others that a name may mean', async () => {
  const project = await createProject(FILES);
  const task = { title: 'Export `resolveSchema()` from index.ts' };
  const { workspace, assignment } = await project.open({ task });
  const prompt = await buildPrompt(project.mirror, assignment, workspace, { maxTokens: 50_000 });
  expect(prompt.task).toContain('// RESOLVER');
  expect(prompt.task).toMatch(/- index.ts: .*src\/graph\/index.ts/);
});
