import type { Build } from '../core/build.ts';
import type { BuildOptionsInput } from '../core/build-options.ts';

/**
 * Builds a spec with workers of its own, as `specmill run` does, and resolves to the build's record
 * however it ended. It rejects only where no build could start. Aborting the signal cancels the build.
 */
export async function executeSpecification(
  specPath: string,
  options: BuildOptionsInput & { signal?: AbortSignal } = {},
): Promise<Build> {
  // A program that only parses plans should not have to load the queues and the store.
  const { runToEnd } = await import('./run-to-end.ts');
  const { signal, ...buildOptions } = options;
  return runToEnd(specPath, buildOptions, signal);
}
