import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Failure } from '../../../core/base/failure.ts';
import { formatCost } from '../../../core/base/figures.ts';
import type { AttemptView } from '../../shapes/task.ts';
import type { Feed } from '../build/events.ts';
import { formatDuration, formatTokens } from '../common/format.ts';
import { Notice, State, Words } from '../common/parts.tsx';
import { Check, ShellCommand } from './check.tsx';
import { Diff } from './diff.tsx';
import { Transcript } from './transcript.tsx';

interface Props {
  attempt: AttemptView;
  /** The task's, in the API. */
  path: string;
  /** Only while the model is at work on it. */
  live?: { feed: Feed; taskId: string } | false;
}

export function Attempt({ attempt, path, live = false }: Props) {
  const {
    number,
    state,
    model,
    usage,
    costUsd,
    startedAt,
    endedAt,
    summary,
    failures,
    commands,
    verdicts,
    diff,
  } = attempt;
  const checked = verdicts.some(({ output }) => output.trim());
  return (
    <section class="attempt" aria-label={`Attempt ${number}`}>
      <ul class="facts">
        <li>
          <State state={state} />
        </li>
        {endedAt && <li>{formatDuration(Math.max(0, Date.parse(endedAt) - Date.parse(startedAt)))}</li>}
        <li>{formatCost(costUsd)}</li>
        <li>{formatTokens(usage)}</li>
        {model && <li>{model}</li>}
      </ul>
      {failures.map((failure) => (
        <Cause {...failure} checked={checked} />
      ))}
      {live && <LiveText {...live} attempt={number} />}
      {summary && <blockquote>{summary}</blockquote>}
      {attempt.caveats.map((text) => (
        <Notice tone="skipped" text={`Caveat: ${text}`} />
      ))}
      {commands.length > 0 && <h3>Commands</h3>}
      {commands.map((command) => (
        <ShellCommand {...command} live={Boolean(live)} />
      ))}
      {verdicts.length > 0 && <h3>Checks</h3>}
      {verdicts.map((verdict) => (
        <Check {...verdict} />
      ))}
      {diff && <h3>Diff</h3>}
      {diff && <Diff text={diff} />}
      <Transcript path={`${path}/attempts/${number}/transcript`} growing={Boolean(live)} />
    </section>
  );
}

function Cause({ class: kind, cause, message, detail, checked }: Failure & { checked: boolean }) {
  const shownBelow = checked && ['check', 'project-check', 'setup'].includes(cause);
  return (
    <div class="notice" data-state={kind === 'objection' || cause === 'blocked' ? 'warning' : 'failed'}>
      <Words text={message} />
      {detail && !shownBelow && <pre>{detail}</pre>}
    </div>
  );
}

/** The model's text as it streams. It keeps to the end unless the reader has scrolled up. */
function LiveText({
  feed: { texts, bus },
  taskId,
  attempt,
}: {
  feed: Feed;
  taskId: string;
  attempt: number;
}) {
  const [, redraw] = useState<Event | null>(null);
  const box = useRef<HTMLPreElement>(null);
  useEffect(() => {
    bus.addEventListener(`task ${taskId}`, redraw);
    return () => bus.removeEventListener(`task ${taskId}`, redraw);
  }, [bus, taskId]);

  const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = box.current ?? {};
  useLayoutEffect(() => {
    if (scrollHeight - scrollTop - clientHeight < 24) box.current?.scrollTo(0, box.current.scrollHeight);
  });
  const heard = texts.get(taskId);
  return (
    <pre class="prose streaming" ref={box}>
      {heard?.attempt === attempt ? heard.text : <span class="muted">Waiting for the model's text </span>}
    </pre>
  );
}
