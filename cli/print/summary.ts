import { extname, isAbsolute } from 'node:path';
import { countAhead } from '../../adapters/git/checkout/habits.ts';
import { locateRepository } from '../../adapters/git/checkout/repository.ts';
import { quote } from '../../core/base/shell.ts';
import { formatCost, formatDuration, oneLine, plural, shortCommit } from '../../core/base/text.ts';
import { type Build, isActive, isStuck, isWorthResuming } from '../../core/builds/build.ts';
import { hasRepository } from '../../core/builds/policy.ts';
import { formatTally } from '../../core/checks/tally-text.ts';
import { NO_COMMIT } from '../../core/files/change.ts';
import { branchOf } from '../../core/plan/names.ts';
import { describeGrades } from '../../core/review/grade.ts';
import { formatConcerns, formatResults } from './results.ts';
import { paint, plain, print, wrap } from './terminal.ts';

export async function printSummary(
  build: Build,
  waiting: readonly string[],
  { all = false, isOrphaned = false } = {},
): Promise<void> {
  const here = await locateRepository(undefined, process.cwd()).catch(() => null);
  const { repo, baseBranch, branch, status } = build;
  const behind =
    baseBranch && !isActive(status) ? await countAhead(repo, baseBranch, `refs/heads/${branch}`) : 0;
  print(formatSummary(build, waiting, { all, behind, isOrphaned, isElsewhere: here?.origin !== build.repo }));
}

/** How the work is known to be done, what to read first, the branch, the cost, the tasks, and what to type next. */
export function formatSummary(
  build: Build,
  waiting: readonly string[],
  { all = false, isElsewhere = false, isOrphaned = false, behind = 0 } = {},
): string {
  const grades = describeGrades(build.tasksCompleted, build.grades);
  const sections = [
    [...(grades ? [paint('bold', grades)] : []), ...formatConcerns(build, all)],
    [paint('bold', wrap(headline(build))), ...facts(build)],
    formatResults(build, all),
    behind > 0
      ? [
          wrap(
            `${build.baseBranch} has moved on by ${plural(behind, 'commit')}. ${build.squash ? 'The build was not checked with that.' : `\`specmill sync ${build.buildId}\` merges and checks that.`}`,
          ),
        ]
      : [],
    waiting.map((sentence) => wrap(sentence)),
    build.warnings.map((warning) => wrap(warning, { first: 'Warning: ', indent: '  ' })),
    build.error ? [paint('red', wrap(build.error))] : [],
    nextSteps(build, isOrphaned, isElsewhere).map(
      (command, index) => `${index === 0 ? 'Next:' : '     '} ${plain(command)}`,
    ),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

function headline({ buildId, status, tasksCompleted, tasksTotal, tasksSkipped, duration }: Build): string {
  const landed = `${tasksCompleted} of ${plural(tasksTotal - tasksSkipped, 'task')} landed`;
  const skipped = tasksSkipped > 0 ? `, ${tasksSkipped} skipped,` : '';
  return `Build ${buildId} ${status}: ${landed}${skipped} in ${formatDuration(duration)}`;
}

function facts({
  repo,
  branch,
  baseCommit,
  headCommit,
  usage,
  costUsd,
  budgetUsd,
  agent,
  pullRequestUrl,
  tests,
}: Build): string[] {
  const count = (tokens: number) => tokens.toLocaleString('en-US');
  const input = usage.inputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;
  const budget = budgetUsd === null ? '' : ` of ${formatCost(budgetUsd)}`;
  const tip = headCommit === baseCommit ? '(no commit yet)' : `at ${shortCommit(headCommit)}`;
  return [
    !hasRepository({ repo })
      ? 'Branch: none, as the code came with the request'
      : wrap(`${branch} ${tip}`, { first: 'Branch: ', indent: '        ' }),
    ...(pullRequestUrl ? [plain(`Pull request: ${pullRequestUrl}`)] : []),
    ...(tests ? [`Tests: ${formatTally(tests)}`] : []),
    `Cost: ${formatCost(costUsd)}${budget} (${count(input)} tokens in, ${count(usage.outputTokens)} out)${agent ? `, not counting what ${oneLine(agent)} spent` : ''}`,
  ];
}

/** Outside the build's repository, a command that did not name it would act on another. */
function nextSteps(build: Build, isOrphaned: boolean, isElsewhere: boolean): string[] {
  const { buildId, status, branch, baseCommit, headCommit, results, error, overBudget, specPath } = build;
  const resume = `specmill resume ${buildId}`;
  if (isActive(status)) {
    // Waiting for a build whose `run` has gone would never end.
    return [isOrphaned ? resume : `specmill status ${buildId} --wait`];
  }
  const stuck = results.find((task) => isStuck(task.status));
  const unfinished = results.some((task) => task.status === 'pending' || task.status === 'cancelled');
  const steps: string[] = [];
  if (stuck) {
    const task = quote(stuck.taskId);
    steps.push(
      `specmill logs ${buildId} ${task}`,
      `specmill retry ${buildId} ${task} --hint "what to do differently"`,
    );
  } else if (status !== 'completed' && !unfinished) {
    steps.push(`specmill logs ${buildId}`);
  }
  if (isWorthResuming(status, results)) steps.push(`${resume}${overBudget ? ' --budget USD' : ''}`);
  // The commands above keep to the spec and the config as they were, and many a remedy is to edit one.
  if (error !== null && !overBudget && isSpecFile(specPath)) {
    const named = branch === branchOf(build.title, {}) ? '' : ` --branch ${quote(branch)}`;
    const repo = isElsewhere ? ` --repo ${quote(build.repo)}` : '';
    steps.push(`specmill run ${quote(specPath)} -c${named}${repo}  # after editing it or the config`);
  }
  if (!hasRepository(build)) {
    if (status === 'completed') steps.push(`specmill logs ${buildId}`, `specmill checkout ${buildId}`);
  } else if (headCommit !== baseCommit) {
    const since = baseCommit === NO_COMMIT ? '' : `${shortCommit(baseCommit)}..`;
    const git = isElsewhere && isAbsolute(build.repo) ? `git -C ${quote(build.repo)}` : 'git';
    steps.push(`${git} log --stat ${quote(since + branch)}`);
    if (status === 'completed') steps.push(`${git} merge ${quote(branch)}`);
  }
  return steps;
}

/** A spec that came from standard input or in a request has a plain word for its path. */
function isSpecFile(specPath: string): boolean {
  return extname(specPath) !== '';
}
