import type { Mirror } from '../adapters/git/mirror.ts';
import type { Change } from '../core/change.ts';
import type { Config } from '../core/config.ts';
import { readText } from '../core/encoding.ts';
import { mayHoldScript, traceScripts } from '../core/guard/scripts.ts';
import { guardChange, type Inspection } from '../core/guard.ts';
import { refuseLink, refusePath } from '../core/path-rules.ts';
import type { Task } from '../core/plan.ts';
import { oneLine } from '../core/text.ts';
import { Overlay } from './overlay.ts';

interface Rules {
  task: Task;
  config: Config;
  /** The commands that the change will be judged by. */
  checks: readonly string[];
  /** Those of the tasks that have landed. The list grows with the build, so it is read only if need be. */
  readLandedChecks?: () => Promise<string[]>;
}

/** Applies the path rules and the rules against cheating to a change, whoever made it. */
export async function inspectChange(
  mirror: Mirror,
  change: Change,
  { task, config, checks, readLandedChecks }: Rules,
): Promise<Inspection> {
  const base = new Overlay(mirror, change.base);
  const [refusal, ...others] = await listRefusals(base, change, config);
  if (refusal) {
    const detail = others.slice(0, 20).join('\n');
    return {
      failure: { class: 'permanent', cause: 'path', message: oneLine(refusal), detail },
      warnings: [],
    };
  }
  const files = await Promise.all(
    change.files.map(async ({ path, content }) => ({
      path,
      before: (await base.read(path))?.content ?? null,
      after: content === null ? null : Buffer.from(content, 'base64'),
    })),
  );
  const readBefore = async (path: string) => {
    const file = await base.read(path);
    return file && readText(file.content);
  };
  const scripts = files.some(({ before }) => before) ? await traceScripts(checks, readBefore) : [];
  const touchesScript = files.some(({ path, before }) => before && mayHoldScript(path));
  const landedChecks = (touchesScript && (await readLandedChecks?.())) || [];
  const landedScripts = await traceScripts([...new Set(landedChecks)], readBefore);
  return guardChange({ task, config, files, scripts, landedScripts });
}

async function listRefusals(base: Overlay, { files }: Change, config: Config): Promise<string[]> {
  const edits = new Map(files.map((file) => [file.path, file]));
  const refusals = files.map(async ({ path, mode, content }) => {
    const refusal = refusePath(path, config);
    if (refusal || content === null) return refusal;
    const obstacle = await base.findObstacle(path);
    const blocker =
      files.find((other) => other.content !== null && path.startsWith(`${other.path}/`))?.path ??
      (obstacle && !edits.has(obstacle.path) && obstacle.path);
    if (blocker)
      return `${path} goes through ${blocker}, which is a link, a submodule or a file, and not a folder.`;
    return mode === '120000' ? refuseLink(path, Buffer.from(content, 'base64').toString()) : null;
  });
  return (await Promise.all(refusals)).filter((refusal) => refusal !== null);
}
