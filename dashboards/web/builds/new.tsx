import { useMemo } from 'preact/hooks';
import type { BuildSummary } from '../../../core/builds/build.ts';
import type { Fleet } from '../../shapes/fleet.ts';
import { Submit, useAction } from '../common/action.tsx';
import { go, linkToBuild, useTitle } from '../common/address.ts';
import { call, useResource } from '../common/api.ts';
import { Notice } from '../common/parts.tsx';
import { recall, remember, useDraft } from '../common/storage.ts';
import { NoWorker, STAGES } from '../workers/no-worker.tsx';
import { describeFault, type Form, Options, textOf, toRequest } from './options.tsx';
import { PlanPreview, usePlan } from './preview.tsx';

const EXAMPLE = `# Greeting

### Task 1: Add greet
- **File**: \`src/greet.js\`
- **Action**: CREATE
- **Validation**: \`node --check src/greet.js\``;

export function NewBuildPage() {
  const [form, setForm] = useDraft<Form>('draft', { repo: recall('repo') ?? '' });
  const reading = usePlan(form);
  const { busy, error, onSubmit } = useAction();
  const { data: fleet } = useResource<Fleet>('/workers', 5000);
  const unserved = STAGES.filter((stage) =>
    fleet?.workers.every(({ shared, stages }) => !shared || !stages.includes(stage)),
  );
  // Sending the same form again, after an answer was lost, must not start a second build.
  const key = useMemo(() => crypto.getRandomValues(new Uint32Array(4)).join('-'), [JSON.stringify(form)]);
  useTitle('New build');

  function edit(event: Event) {
    const { name, type, checked, value } = event.target as HTMLInputElement;
    setForm({ ...form, [name]: type === 'checkbox' ? checked : value });
  }

  // The browser's own validation says nothing where the field is folded away, so the button always answers.
  async function start() {
    if (!textOf(form, 'spec').trim()) throw new Error('Paste a spec first.');
    if (!textOf(form, 'repo').trim()) throw new Error('Give the Repository to build in.');
    const { buildId } = await call<BuildSummary>('/builds', toRequest(form), { 'Idempotency-Key': key });
    remember('repo', form.repo);
    setForm(null);
    go(linkToBuild(buildId));
  }

  return (
    <main>
      <div class="heading">
        <h1>New build</h1>
      </div>
      {unserved.length > 0 && (
        <div class="notice" data-state="warning">
          <NoWorker stages={unserved} />
        </div>
      )}
      <div class="columns">
        <form class="card new-build" onInput={edit} onSubmit={onSubmit(start)}>
          <label class="field">
            Spec
            <textarea
              name="spec"
              rows={16}
              spellcheck={false}
              placeholder={EXAMPLE}
              value={textOf(form, 'spec')}
            />
          </label>
          <Options form={form} />
          <Notice tone="failed" text={error && describeFault(error)} />
          <Submit disabled={busy}>{busy ? 'Starting…' : 'Start build'}</Submit>
        </form>
        <PlanPreview {...reading} />
      </div>
    </main>
  );
}
