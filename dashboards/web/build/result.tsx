// What came of a build that has ended, and what to do with it.
import { useState } from 'preact/hooks';
import { plural } from '../../../core/base/figures.ts';
import { formatTally } from '../../../core/checks/tally-text.ts';
import type { Progress } from '../../shapes/progress.ts';
import type { Result, WholeDiff } from '../../shapes/result.ts';
import { pathOf, type Resource, useResource } from '../common/api.ts';
import { countToLand, hasRepository } from '../common/format.ts';
import { Fold, Notice, Pending, Section } from '../common/parts.tsx';
import { Check } from '../task/check.tsx';
import { Diff } from '../task/diff.tsx';
import { isWebAddress } from './heading.tsx';

export function Outcome({
  progress,
  result: { data, error },
}: {
  progress: Progress;
  result: Resource<Result>;
}) {
  const { pullRequestUrl } = progress.build;
  const tools = isWebAddress(pullRequestUrl) && (
    <a class="button primary" href={pullRequestUrl} data-leaves>
      Open the pull request
    </a>
  );
  return (
    <Section title="Result" tools={tools}>
      <div class="result">
        <p>
          {describeWork(progress)} {data && describeBranch(progress, data)}
        </p>
        {data ? (
          data.commands.map((step) => <Command key={step.command} {...step} />)
        ) : (
          <Pending error={error} />
        )}
      </div>
    </Section>
  );
}

export function RedChecks({ redChecks }: Result) {
  if (redChecks.length === 0) return null;
  return (
    <Section title="Failing on the tip">
      <div class="result">
        {redChecks.map((verdict) => (
          <Check {...verdict} />
        ))}
      </div>
    </Section>
  );
}

export function WholeChange({ buildId }: { buildId: string }) {
  return (
    <Fold class="card whole" summary="The whole diff">
      <Files path={pathOf('builds', buildId, 'diff')} />
    </Fold>
  );
}

function Files({ path }: { path: string }) {
  const { data, error } = useResource<WholeDiff>(path);
  if (!data) return <Pending error={error} />;
  const { diff, filesLeftOut } = data;
  return (
    <div class="result">
      <Notice
        tone="warning"
        text={filesLeftOut > 0 && `${plural(filesLeftOut, 'file')} did not fit here. Git has all of them.`}
      />
      {diff ? (
        <Diff text={diff} />
      ) : (
        filesLeftOut === 0 && <p class="muted">No file differs from the base.</p>
      )}
    </div>
  );
}

function describeWork({ build, tasks, concerns }: Progress): string {
  const unverified = tasks.filter((task) => task.unverified).length;
  const sentences = [
    `${build.tasksCompleted} of ${plural(countToLand(build), 'task')} landed${unverified ? `, ${unverified} of them unverified` : ''}.`,
    build.tasksSkipped > 0 &&
      `${build.tasksSkipped} more ${build.tasksSkipped > 1 ? 'were' : 'was'} skipped.`,
    build.tests && `Tests: ${formatTally(build.tests)}.`,
    concerns.length > 0 && `Read ${plural(concerns.length, 'task')} first.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

function describeBranch({ build, awaitsSquash }: Progress, { branch, hasChanges }: Result): string {
  if (!hasRepository(build)) return 'It has no repository, and so no branch.';
  if (awaitsSquash) return 'The work is not on a branch until it is squashed, at the end of the build.';
  if (!hasChanges) return 'Nothing was committed.';
  return {
    none: 'No branch was made.',
    there: `The work is on the branch ${build.branch}.`,
    moved: `Someone has moved the branch ${build.branch} since.`,
    gone: 'Its branch has been deleted since.',
    unknown: `The work was pushed to ${build.branch}, but the repository cannot be read now.`,
  }[branch];
}

/** A browser has no clipboard for plain HTTP from another machine. One click then selects the command. */
function Command({ purpose, command }: Result['commands'][number]) {
  const [label, setLabel] = useState('Copy');
  const copy = () =>
    navigator.clipboard.writeText(command).then(
      () => setLabel('Copied'),
      () => setLabel('Not copied'),
    );
  return (
    <div class="command">
      <span class="muted">{purpose}</span>
      <code>{command}</code>
      {isSecureContext && (
        <button type="button" title={`Copy ${command}`} onClick={copy} onBlur={() => setLabel('Copy')}>
          {label}
        </button>
      )}
    </div>
  );
}
