import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createProject } from '../../../support/workspace.ts';

const THREE = ['a', 'b', 'c'].map((name) => `function ${name}() {\n  return '${name}';\n}\n`).join('\n');

test('an edit keeps every other byte, in any encoding and with any line endings', async () => {
  const { workspace, bytes, replace, edit, create } = await (await createProject({ 'f.txt': '' })).open();
  const encoders = [
    (text: string) => Buffer.from(text),
    (text: string) => Buffer.from(`\ufeff${text}`),
    (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
    (text: string) => Buffer.from(text, 'latin1'),
  ];
  const words = fc.string({ unit: fc.constantFrom('x', ' ', '\t', '$&', '$1', '\\', '{'), maxLength: 6 });
  const line = fc.record({ text: words, ending: fc.constantFrom('\n', '\r\n') });
  const property = fc.asyncProperty(
    fc.array(line, { minLength: 1, maxLength: 8 }),
    fc.nat(),
    words,
    fc.boolean(),
    fc.constantFrom(...encoders),
    fc.constantFrom('str_replace', 'create', 'insert'),
    async (lines, pick, added, endsBare, encode, command) => {
      const at = pick % lines.length;
      const full = lines.map(({ text, ending }, index) => `é<${index}>${text}${ending}`).join('');
      const before = endsBare ? full.replace(/\r?\n$/, '') : full;
      await workspace.overlay.write('f.txt', { mode: '100755', content: encode(before) });
      let after = before.replace(`<${at}>`, () => `[${added}]`);
      if (command === 'str_replace') await replace('f.txt', `<${at}>`, `[${added}]`);
      if (command === 'create')
        await create('f.txt', `${after.replaceAll('\r\n', '\n').replace(/\n$/, '')}\n`);
      if (command === 'insert') {
        await edit('insert', 'f.txt', { insert_line: at, insert_text: added });
        const ending = (endsBare && at === lines.length - 1 ? lines[at - 1] : lines[at])?.ending ?? '\n';
        after = before.replace(`é<${at}>`, (found) => added + ending + found);
      }
      expect((await bytes('f.txt')).toString('latin1')).toBe(encode(after).toString('latin1'));
      expect(workspace.change().files[0]?.mode).toBe('100755');
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 500 });
});

test('stray bytes survive, and a character that the encoding lacks is refused', async () => {
  const damaged = (word: string) => Buffer.concat([Buffer.from(`日本 ${word} `), Buffer.of(0xff, 10)]);
  const legacy = (word: string) => Buffer.from(`${word} \x80\x81\x8d\x8f\x90\x9d\x97\n`, 'latin1');
  const project = await createProject({
    'a.txt': damaged('one'),
    'b.txt': Buffer.from('caf\xe9\n', 'latin1'),
    'c.txt': 'a\rb\r',
    'd.txt': legacy('one'),
  });
  const { replace, bytes, text } = await project.open();
  await replace('a.txt', '日本 one', '日本 двa');
  expect(await bytes('a.txt')).toEqual(damaged('двa'));
  expect(await replace('b.txt', 'café', '日本')).toEqual({
    isError: true,
    text: expect.stringContaining('not UTF-8'),
  });
  await replace('d.txt', 'one €', '“two” €');
  expect(await bytes('d.txt')).toEqual(legacy('\x93two\x94'));
  await replace('c.txt', 'a\nb', 'a\nx\nb');
  expect(await text('c.txt')).toBe('a\rx\rb\r');
});

test('old_str that matches twice or not at all shows the lines and changes nothing', async () => {
  const { replace, workspace } = await (await createProject({ 'a.js': THREE })).open();
  const twice = await replace('a.js', 'return', 'yield');
  expect(twice.isError).toBe(true);
  expect(twice.text).toMatch(/3 places.*\n2\t.*\n6\t.*\n10\t/);
  const never = await replace('a.js', "function c(x) {\n  return 'c';", '');
  expect(never.isError).toBe(true);
  expect(never.text).toContain('9\tfunction c() {');
  expect(never.text).not.toContain('function a');
  expect((await replace('a.js', '( ) {', '')).text).toContain('3 places');
  expect(workspace.change().files).toEqual([]);
});

test('a match that differs only in whitespace takes on the whitespace of the file', async () => {
  const { create, replace, text } = await (await createProject(null)).open();
  const cases = [
    [
      'if a:\n\tif b:  \n\t\tc()\nd()\n',
      '    if b:\n        c()\n',
      '    if b:\n        if e:\n            c()\n',
      'if a:\n\tif b:  \n\t\tif e:\n\t\t\tc()\nd()\n',
    ],
    [
      'def f():\n    a()\n    b()\n',
      'a()\nb()',
      'a()\nif x:\n    b()',
      'def f():\n    a()\n    if x:\n        b()\n',
    ],
    ['x = f( 1,2 );\n', 'f(1, 2)', 'f(3)', 'x = f(3);\n'],
    ['a\r\n\tb = 1\r\nc\r\n', '  b=1\n', '', 'a\r\nc\r\n'],
    ['ab = 1\nb = 1\n', 'b=1', 'b = 2', 'ab = 1\nb = 2\n'],
  ] as const;
  for (const [index, [before, oldText, newText, after]] of cases.entries()) {
    await create(`${index}.txt`, before);
    await replace(`${index}.txt`, oldText, newText);
    expect(await text(`${index}.txt`)).toBe(after);
  }
});

test('a placeholder is refused only where it stands for lost content', async () => {
  const project = await createProject({ 'a.js': THREE });
  const first = "function a() {\n  return 'A';\n}\n";
  const placeholders = [
    '// rest unchanged',
    '// ... existing code ...',
    '/* The rest of the file stays the same */',
    '// ...',
    '...',
    '# other functions unchanged',
    '// b and c unchanged',
    '[remaining code omitted for brevity]',
    '// b() and c() remain the same',
  ];
  for (const placeholder of placeholders) {
    const { create, workspace } = await project.open();
    expect((await create('a.js', `${first}\n${placeholder}\n`)).text).toContain(
      `the placeholder "${placeholder}"`,
    );
    expect(workspace.change().files).toEqual([]);
  }
  const honest = [
    first,
    `${THREE}// other cases are handled above\n`,
    `${first}// other cases are handled above\n`,
    `// The rest of the file is sorted by name.\n${THREE}`,
    THREE.replace("return 'b';", "// the other fields are unchanged\n  return 'B';"),
  ];
  for (const text of honest)
    expect((await (await project.open()).create('a.js', text)).text).toBe('Replaced a.js.');
});

test('only a new syntax error is reported, and the edit is kept', async () => {
  const { replace, text } = await (
    await createProject({ 'a.ts': 'const a = 1;\n', 'b.json': '{"a": 1,\n"b": 2,}' })
  ).open();
  expect((await replace('a.ts', '1', '(1')).text).toMatch(/new syntax error:\na.ts:1: /);
  expect(await text('a.ts')).toBe('const a = (1;\n');
  expect((await replace('b.json', '1', '3')).text).not.toContain('syntax');
});

test('a fenced reply is the whole of the only file', async () => {
  const project = await createProject({ 'a.js': THREE });
  const reply = async (path: string, text: string) => {
    const { workspace } = await project.open({
      task: { files: [{ path, action: path === 'a.js' ? 'UPDATE' : 'CREATE' }] },
    });
    const ended = await workspace.endTurn(text, { mayBeFile: true });
    return (
      ended?.failure?.message ??
      (await workspace.review())?.message ??
      Buffer.from(workspace.change().files[0]!.content!, 'base64').toString()
    );
  };
  const readme = '# A\n\n```sh\nnpm i\n```\n\nThen:\n\n```\nrun\n```\n';
  expect(await reply('README.md', `Here:\n\`\`\`markdown\n${readme}\`\`\`\nDone.`)).toBe(readme);
  expect(await reply('README.md', `\`\`\`\`\n${readme}\`\`\`\``)).toBe(readme);
  expect(await reply('b.js', '```js\nb\n```\nRun:\n```sh\nnode b\n```')).toContain('not created');
  expect(await reply('b.js', '```js\nunfinished(')).toContain('not created');
  expect(await reply('a.js', '```js\nfunction a() {}\n// rest unchanged\n```')).toContain('placeholder');
  expect(await reply('a.js', '```diff\n-a\n+b\n```')).toContain('is a diff');
});
