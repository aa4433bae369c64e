import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type BrowserContextOptions, chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { testsEverything } from './everything.ts';

export const chromiumPath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
  .find(existsSync);

if (testsEverything && !chromiumPath) {
  throw new Error('SPECMILL_TEST_EVERYTHING=1 needs chromium on PATH.');
}

/** A page that fails the test if a script throws, the policy is broken or another host is asked for. */
export async function openPage(baseURL: string, options: BrowserContextOptions = {}) {
  const browser = await chromium.launch({
    executablePath: chromiumPath,
    args: ['--disable-gpu', '--disable-quic'],
  });
  const page = await browser.newPage({ baseURL, viewport: { width: 1400, height: 900 }, ...options });
  page.setDefaultTimeout(60_000);
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (line) => /Content.Security.Policy/.test(line.text()) && faults.push(line.text()));
  page.on('request', (request) => {
    if (request.url().startsWith('http') && !request.url().startsWith(baseURL)) faults.push(request.url());
  });
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  return page;
}
