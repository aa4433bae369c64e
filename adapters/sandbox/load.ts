import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism, cpus, freemem, totalmem } from 'node:os';
import { setTimeout } from 'node:timers/promises';

const SAMPLE_MS = 150;
/** Linux counts a process's time in these, whatever its own tick. */
const TICK_MS = 10;

export interface Meters {
  /** The share of the pod's memory that is in use, from 0 to 1. */
  memory(): number;
  /** Watches for a moment. `pod` is the share of its CPU that was used, `commands` the cores that those used. */
  cpu(leaders: readonly number[]): Promise<{ pod: number; commands: number }>;
}

/** Reads the container's limits, under either version of cgroups, and the machine's. The tighter one counts. */
export function openMeters(cgroup = '/sys/fs/cgroup'): Meters {
  const number = (file: string, pattern = /^(\d+)/) => Number(pattern.exec(read(`${cgroup}/${file}`))?.[1]);
  const quota = () =>
    number('cpu.max') / number('cpu.max', / (\d+)/) ||
    number('cpu/cpu.cfs_quota_us') / number('cpu/cpu.cfs_period_us');
  const containerMs = () =>
    number('cpu.stat', /^usage_usec (\d+)/m) / 1e3 || number('cpuacct/cpuacct.usage') / 1e6;
  return {
    memory() {
      // Files that are merely cached would make every container look full.
      const container =
        (number('memory.current') - number('memory.stat', /^inactive_file (\d+)/m)) / number('memory.max') ||
        (number('memory/memory.usage_in_bytes') -
          number('memory/memory.stat', /^total_inactive_file (\d+)/m)) /
          number('memory/memory.limit_in_bytes');
      // Elsewhere, the free memory leaves out the cache too.
      return Math.max(container || 0, process.platform === 'linux' ? 1 - freemem() / totalmem() : 0);
    },
    async cpu(leaders) {
      const sample = () => ({
        at: performance.now(),
        machine: machineMs(),
        container: containerMs(),
        own: usedMs(leaders),
      });
      const before = sample();
      await setTimeout(SAMPLE_MS, null, { ref: false });
      const after = sample();
      const cores = (key: keyof typeof before) => (after[key] - before[key]) / (after.at - before.at);
      const machine = cores('machine');
      const commands = process.platform === 'linux' ? cores('own') : machine;
      // A cpuset leaves a pod fewer cores than the machine has.
      const shares = [
        machine / cpus().length,
        cores('container') / quota(),
        commands / availableParallelism(),
      ];
      return { pod: Math.max(...shares.map((share) => share || 0)), commands };
    },
  };
}

function machineMs(): number {
  return cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys + times.irq, 0);
}

/** The CPU time of some processes and their descendants, with that of the children that they have waited for. */
function usedMs(leaders: readonly number[]): number {
  const pids = process.platform === 'linux' ? readdirSync('/proc').map(Number).filter(Number.isInteger) : [];
  const processes = pids.map((pid) => {
    const fields = read(`/proc/${pid}/stat`)
      .replace(/^.*\) /s, '')
      .split(' ')
      .map(Number);
    return { pid, parent: fields[1], ticks: fields.slice(11, 15).reduce((sum, one) => sum + one, 0) };
  });
  const family = new Set(processes.filter(({ pid }) => leaders.includes(pid)));
  for (const { pid } of family) for (const child of processes) if (child.parent === pid) family.add(child);
  return [...family].reduce((sum, { ticks }) => sum + ticks * TICK_MS, 0);
}

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
