import { shortCommit } from '../../../core/base/figures.ts';
import type { Progress } from '../../shapes/progress.ts';
import type { Result } from '../../shapes/result.ts';
import { useAction } from '../common/action.tsx';
import { pathOf } from '../common/api.ts';
import { formatWhen, hasRepository } from '../common/format.ts';
import { Problem, State } from '../common/parts.tsx';
import { Controls } from './controls.tsx';

interface Props {
  progress: Progress;
  result: Result | null;
  connected: boolean;
  refresh(): Promise<void>;
}

export function Heading({ progress, result, connected, refresh }: Props) {
  const { build, flowPath, earlierFlowPaths } = progress;
  const action = useAction();
  return (
    <>
      <div class="heading">
        <h1>{build.title}</h1>
        <State state={build.status} />
        {!connected && <State state="warning" label="reconnecting" />}
        <Controls progress={progress} action={action} refresh={refresh} />
      </div>
      <ul class="facts">
        {hasRepository(build) && (
          <li>
            <Branch {...progress} state={result?.branch} />
          </li>
        )}
        <li>{hasRepository(build) ? build.repo : 'no repository'}</li>
        <li title={build.createdAt}>started {formatWhen(build.createdAt)}</li>
        <li>
          <a href={`/api${pathOf('builds', build.buildId)}`} title="The record as JSON" data-leaves>
            {build.buildId}
          </a>
        </li>
        {flowPath && (
          <li>
            <a href={flowPath} data-leaves>
              Flow in Bull Board
            </a>
          </li>
        )}
        {earlierFlowPaths.map((path, index) => (
          <li key={path}>
            <a href={path} data-leaves>
              Earlier flow {index + 1}
            </a>
          </li>
        ))}
        {isWebAddress(build.pullRequestUrl) && (
          <li>
            <a href={build.pullRequestUrl} data-leaves>
              Pull request
            </a>
          </li>
        )}
      </ul>
      <Problem error={action.error} />
    </>
  );
}

export function isWebAddress(url: string | null): url is string {
  return /^https?:\/\//.test(url ?? '');
}

function Branch({ build, pushedCommit, state }: Progress & { state?: Result['branch'] }) {
  if (pushedCommit === null) return <>no branch yet</>;
  const name = <code>{build.branch}</code>;
  if (state === 'gone') return <>{name} was deleted</>;
  return (
    <>
      {name} {state === 'moved' ? 'has moved on from' : 'at'} <code>{shortCommit(pushedCommit)}</code>
    </>
  );
}
