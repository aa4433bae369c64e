import { useEffect, useMemo, useState } from 'preact/hooks';
import { go, linkToBuild, useTitle } from '../common/address.js';
import { call, useAction } from '../common/api.js';
import { html } from '../common/html.js';
import { Problem } from '../common/parts.js';
import { recall, remember } from '../common/storage.js';
import { Options, toRequest } from './options.js';
import { PlanPreview, usePlan } from './preview.js';

const EXAMPLE = `# Greeting

### Task 1: Add greet
- **File**: \`src/greet.js\`
- **Action**: CREATE
- **Validation**: \`node --check src/greet.js\``;

export function NewBuildPage() {
  const [form, setForm] = useState(() => recall('draft', 'sessionStorage') ?? { repo: recall('repo') ?? '' });
  const reading = usePlan(form.spec ?? '');
  const start = useAction();
  // Sending the same form again, after an answer was lost, must not start a second build.
  const key = useMemo(() => crypto.getRandomValues(new Uint32Array(4)).join('-'), [form]);
  useTitle('New build');
  useEffect(() => remember('draft', form, 'sessionStorage'), [form]);

  function edit({ target }) {
    setForm((last) => ({
      ...last,
      [target.name]: target.type === 'checkbox' ? target.checked : target.value,
    }));
  }

  function submit(event) {
    event.preventDefault();
    start.run(async () => {
      const { buildId } = await call('/builds', toRequest(form), { 'Idempotency-Key': key });
      remember('repo', form.repo);
      remember('draft', null, 'sessionStorage');
      go(linkToBuild(buildId));
    });
  }

  return html`
    <main>
      <div class="heading"><h1>New build</h1></div>
      <div class="columns">
        <form class="card new-build" onInput=${edit} onSubmit=${submit}>
          <label class="field">
            Spec
            <textarea name="spec" rows="16" required spellcheck=${false} placeholder=${EXAMPLE}
              value=${form.spec ?? ''} />
          </label>
          <${Options} form=${form} />
          <${Problem} error=${start.error} />
          <button class="primary" disabled=${!reading.plan || reading.stale || start.busy}>
            ${start.busy ? 'Starting…' : 'Start build'}
          </button>
        </form>
        <${PlanPreview} ...${reading} />
      </div>
    </main>
  `;
}
