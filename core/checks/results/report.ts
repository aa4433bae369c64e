// What one run of a check showed, test by test. Names are the same in every worktree and on every run.

export interface TestResult {
  /** From the repository's root. A package's folder, or a class, where the runner names no file. */
  file: string;
  /** With its suites' titles. Empty where the file as a whole failed: to load, to compile or in a hook. */
  title: string;
  status: 'passed' | 'failed' | 'skipped';
  /** Why it failed, in a few lines. */
  message?: string;
}

export interface Diagnostic {
  /** `type` is a compiler's or a type checker's. */
  kind: 'type' | 'lint';
  /** From the repository's root. */
  file: string;
  line?: number;
  rule: string;
  /** One line, without a position. */
  message: string;
}

export interface Report {
  tests: TestResult[];
  /** Those that fail the check. One that occurs twice is listed twice. */
  diagnostics: Diagnostic[];
  /** Part of the check did not run: a runner gave up early, or a script stopped at a step that failed. */
  cutShort: boolean;
  /** Something went wrong that is neither a test nor a diagnostic, such as an unhandled error. */
  unexplained: boolean;
}
