import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openInBrowser } from '../../../adapters/browser/open.ts';

test('the browser gets the address as one argument, and a missing browser is no error', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'specmill-browser-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const BROWSER = join(folder, 'browser');
  const url = 'http://127.0.0.1:3000/builds/a?task=1&x=$HOME';
  expect(await openInBrowser(url, { BROWSER })).toBe(false);

  await writeFile(BROWSER, '#!/bin/sh\nprintf %s "$1" > "$0.txt"\n', { mode: 0o755 });
  expect(await openInBrowser('--flag', { BROWSER })).toBe(false);
  expect(await openInBrowser(url, { BROWSER })).toBe(true);
  await expect.poll(() => readFile(`${BROWSER}.txt`, 'utf8'), { timeout: 60_000 }).toBe(url);
});
