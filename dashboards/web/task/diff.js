import { useMemo, useState } from 'preact/hooks';
import { html } from '../common/html.js';

const LINES_AT_ONCE = 500;
const OPEN_FILES = 10;
const KINDS = { '+': 'added', '-': 'removed', '@': 'hunk', '\\': 'hunk' };

/** A unified diff, file by file. */
export function Diff({ text }) {
  const files = useMemo(() => text.split(/^(?=diff --git )/m).map(readFile), [text]);
  return files.map((file, index) => html`<${File} ...${file} open=${index < OPEN_FILES} />`);
}

function readFile(text) {
  const lines = text.replace(/\n$/, '').split('\n');
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  const head = firstHunk < 0 ? lines : lines.slice(0, firstHunk);
  const named = head.findLast((line) => /^(---|\+\+\+) "?[ab]\//.test(line));
  const path = named?.slice(4) ?? lines[0].replace(/^diff --git .* (?="?b\/)/, '');
  return { path: path.replace(/^("?)[ab]\//, '$1').trimEnd(), lines: lines.slice(Math.max(1, firstHunk)) };
}

function File({ path, lines, open }) {
  const [limit, setLimit] = useState(LINES_AT_ONCE);
  const count = (sign) => lines.filter((line) => line[0] === sign).length;
  const hidden = lines.length - limit;
  return html`
    <details class="box" open=${open}>
      <summary>
        <code>${path}</code><span class="added">+${count('+')}</span><span class="removed">−${count('-')}</span>
      </summary>
      <pre class="diff" tabindex="0">${lines.slice(0, limit).map((line) => html`<span class=${KINDS[line[0]]}>${`${line}\n`}</span>`)}</pre>
      ${hidden > 0 && html`<button class="quiet" onClick=${() => setLimit(limit * 4)}>Show more of the ${hidden} other lines</button>`}
    </details>
  `;
}
