import { plural } from '../../../core/base/figures.ts';
import type { Progress } from '../../shapes/progress.ts';
import type { TaskView } from '../../shapes/task.ts';
import { Submit, useAction } from '../common/action.tsx';
import { call } from '../common/api.ts';
import { isActive } from '../common/format.ts';
import { Problem, Words } from '../common/parts.tsx';
import { useDraft } from '../common/storage.ts';

interface Props {
  task: TaskView;
  path: string;
  progress: Progress;
  onChange(): Promise<unknown>;
}

/** Why a task is stuck or what it asks, and a way to try again. */
export function Retry({ task, path, progress: { build, tasks }, onChange }: Props) {
  const [hint, setHint] = useDraft(`hint${path}`, '');
  const { busy, error, onSubmit } = useAction();
  const asks = task.question !== null;
  const others = isActive(build.status)
    ? 0
    : tasks.filter(({ status }) => status === 'cancelled' || status === 'pending').length;

  async function retry() {
    if (asks && !hint.trim()) throw new Error('Type an answer first.');
    await call(`${path}/retry`, { hint });
    setHint(null);
    await onChange();
  }
  return (
    <form class="notice retry" data-state={task.status} onSubmit={onSubmit(retry)}>
      <Why {...task} />
      <label class="field">
        {asks ? 'Your answer' : 'Hint for the next attempt'}
        <textarea
          rows={2}
          placeholder={asks ? undefined : 'What should the model know? Optional.'}
          value={hint}
          onInput={(event) => setHint(event.currentTarget.value)}
        />
      </label>
      {others > 0 && (
        <p>This resumes the whole build, so its {plural(others, 'other unfinished task')} will run too.</p>
      )}
      <Problem error={error} />
      <Submit disabled={busy}>
        {asks ? 'Answer' : 'Retry'}
        {others > 0 && ' and resume the build'}
      </Submit>
    </form>
  );
}

function Why({ question, escalation, error }: TaskView) {
  if (question !== null)
    return (
      <>
        <strong>The model has a question</strong>
        <p>{question}</p>
      </>
    );
  if (!escalation)
    return (
      <p>
        <Words text={error ?? 'The task failed.'} />
      </p>
    );
  return (
    <>
      <strong>
        Escalated: <Words text={escalation.trigger} />
      </strong>
      <ul>
        {escalation.errors.map(({ attempt, message }) => (
          <li>
            Attempt {attempt}: <Words text={message} />
          </li>
        ))}
      </ul>
      <p>
        <Words text={escalation.advice} />
      </p>
    </>
  );
}
