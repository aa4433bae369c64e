import { useState } from 'preact/hooks';
import { useResource } from '../common/api.js';
import { html } from '../common/html.js';
import { Pending } from '../common/parts.js';

const TONES = { prompt: 'muted', result: 'muted', thinking: 'muted', error: 'removed' };

/** Read only once it is opened, since it can be long. */
export function Transcript({ path, growing }) {
  const [open, setOpen] = useState(false);
  return html`
    <details class="transcript" onToggle=${(event) => setOpen(event.currentTarget.open)}>
      <summary>Transcript</summary>
      ${open && html`<${Entries} path=${path} growing=${growing} />`}
    </details>
  `;
}

function Entries({ path, growing }) {
  const { data, error } = useResource(path, growing && 2000);
  if (!data) return html`<${Pending} error=${error} />`;
  if (data.entries.length === 0) return html`<p class="muted">No model call is stored for this attempt.</p>`;
  return data.entries.map(
    ({ kind, title, text }) => html`
      <details class="box" open=${kind === 'text' || kind === 'error'}>
        <summary><span class=${TONES[kind]}>${title}</span></summary>
        <pre class="prose" tabindex="0">${text}</pre>
      </details>
    `,
  );
}
