export interface TaskSketch {
  title?: string;
  file?: string;
  action?: string;
  check?: string;
  needs?: (number | string)[];
}

/** A breakdown spec titled "Test plan". Tasks count from 1, and wait for nothing unless they say so. */
export function specOf(tasks: TaskSketch[], title = 'Test plan'): string {
  const sections = tasks.map(({ title, file, action, check, needs = [] }, index) =>
    [
      `### Task ${index + 1}: ${title ?? `Write ${file ?? `part ${index + 1}`}`}\n`,
      file && `- **File**: \`${file}\``,
      action && `- **Action**: ${action}`,
      check && `- **Validation**: \`${check}\``,
      `- **Depends On**: ${needs.map((id) => `Task ${id}`).join(', ') || 'none'}`,
    ]
      .filter(Boolean)
      .join('\n'),
  );
  return `# ${title}\n\n${sections.join('\n\n')}\n`;
}

/** The `Specmill-Task` trailers of a branch's commits, oldest first. */
export async function tasksOn(
  repo: { git(...args: string[]): Promise<string> },
  branch: string,
): Promise<string[]> {
  const log = await repo.git(
    'log',
    '--reverse',
    '--format=%(trailers:key=Specmill-Task,valueonly)',
    branch,
    '--',
  );
  return log.split('\n').filter(Boolean);
}

export function statusesOf(build: { results: { taskId: string; status: string }[] }): Record<string, string> {
  return Object.fromEntries(build.results.map(({ taskId, status }) => [taskId, status]));
}

/** A promise that the test resolves by hand. */
export function latch<T = void>() {
  let open!: (value: T) => void;
  const opened = new Promise<T>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}
