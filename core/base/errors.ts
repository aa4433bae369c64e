/** An error whose message is written for the user: it is printed as it is, with no stack trace. */
export class UserError extends Error {
  readonly exitCode: number = 1;
}

/** Bad usage, or a spec or config that cannot be run. Nothing has been stored. */
export class Refusal extends UserError {
  override readonly exitCode: number = 2;
  /** The option to change, by its name in a request, for a form to point at. */
  readonly option: string | undefined;

  constructor(message: string, { option, ...options }: ErrorOptions & { option?: string } = {}) {
    super(message, options);
    this.option = option;
  }
}

/** An id that names nothing. */
export class NotFound extends UserError {}

/** A task or a build that exists, but that an outside agent may not act on now. */
export class NotEligible extends UserError {}

/** A fault that no task can mend, such as a bad key. The build stops and can be resumed. */
export class BuildStop extends UserError {
  /** For work that is done without, such as a review, where the remedy would not apply. */
  readonly problem: string;

  constructor(problem: string, remedy = '', output = '') {
    super(`${problem} ${remedy}`.trimEnd() + `\n\n${output}`.trimEnd());
    this.problem = problem;
  }
}

/** The next call could cost more than the build's budget has left. */
export class OverBudget extends BuildStop {}

/** The branch no longer holds what the build landed, so the build cannot be called complete. */
export class BranchRewritten extends BuildStop {}

/** Something outside is away for now, such as the origin. Tried again for `retry.outageSeconds`. */
export class Unavailable extends UserError {}

/** Hands a job back to its queue without counting a failure. The message says what it waits for. */
export class RetryLater extends Error {
  readonly delayMs: number;

  constructor(reason: string, delayMs: number) {
    super(reason);
    this.delayMs = delayMs;
  }
}

export function noSuchBuild(buildId: string): NotFound {
  return new NotFound(`There is no build ${buildId}. \`specmill status\` lists the builds.`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or driver error, looked for through its causes. */
export function codeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return 'code' in error && typeof error.code === 'string' ? error.code : codeOf(error.cause);
}
