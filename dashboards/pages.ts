import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import express, { Router } from 'express';
import { allowInline, POLICY_HEADER, writePolicy } from './access/policy.ts';

const WEB = new URL('./web/', import.meta.url);
const PAGES = ['/', '/new', '/builds/:id', '/workers'];

/** The ES module of each library, which lies beside the entry that Node resolves. */
const LIBRARIES = {
  'preact.js': ['preact', 'preact.mjs'],
  'hooks.js': ['preact/hooks', 'hooks.mjs'],
  'htm.js': ['htm', 'htm.mjs'],
  'dagre.js': ['@dagrejs/dagre', 'dagre.esm.js'],
} as const;

/** The pages are one document, which picks its view from the address. */
export function routePages(): Router {
  const document = readFileSync(new URL('index.html', WEB), 'utf8');
  const importMap = /<script type="importmap">(.*?)<\/script>/s.exec(document)?.[1] ?? '';
  const policy = writePolicy({ 'script-src': `'self' ${allowInline(importMap)}` });
  const router = Router().get(PAGES, (_request, response) => {
    response.set(POLICY_HEADER, policy).send(document);
  });

  const { resolve } = createRequire(import.meta.url);
  for (const [name, [entry, file]] of Object.entries(LIBRARIES)) {
    const root = dirname(resolve(entry));
    router.get(`/libraries/${name}`, (_request, response) => response.sendFile(file, { root }));
  }
  return router.use('/web', express.static(fileURLToPath(WEB), { index: false, redirect: false }));
}
