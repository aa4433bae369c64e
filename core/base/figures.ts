// The terminal and the pages word these alike. A browser loads this file, so it imports nothing.

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

export function formatCost(costUsd: number | null): string {
  if (costUsd === null) return 'unknown';
  return `$${costUsd.toFixed(costUsd > 0 && costUsd < 0.1 ? 4 : 2)}`;
}

/** Rounding never turns "nearly all" into 100%. */
export function formatPercent(share: number | null): string {
  return share === null ? '-' : `${Math.min(Math.round(share * 1000) / 10, share < 1 ? 99.9 : 100)}%`;
}
