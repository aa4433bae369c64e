import { LRUCache } from 'lru-cache';
import type { Mirror } from '../../adapters/git/base/mirror.ts';
import { toText } from '../../core/base/encoding.ts';
import {
  applyConfig,
  commandsOf,
  listProjects,
  listStated,
  type Project,
  type ProjectConfig,
  type ProjectPart,
} from '../../core/checks/projects.ts';
import { detectIn, detectProjects, type Found } from '../../core/checks/toolchains/detect.ts';
import { filesToRead, type Snapshot, selectFiles } from '../../core/checks/toolchains/snapshot.ts';
import { kindOfMode } from '../../core/files/change.ts';

export interface ProjectCommands {
  /** Every project's, as they run from the root. */
  checks: string[];
  setup: string[];
  projects: Project[];
  parts: ProjectPart[];
}

/** By commit and by blob, which are the same in every mirror. */
const detected = new LRUCache<string, Found[]>({ max: 256 });
const texts = new LRUCache<string, string>({ maxSize: 16e6, sizeCalculation: (text) => text.length + 100 });

/** The checks and set-up at a commit: the config's, or else what its files suggest. */
export async function projectCommands(
  mirror: Mirror,
  commit: string,
  config: ProjectConfig,
  leftOut: readonly string[] = [],
): Promise<ProjectCommands> {
  const dirs = config.projects ? listStated(config).map(({ dir }) => dir) : [null];
  const found = await Promise.all(dirs.map((dir) => detectAt(mirror, commit, dir)));
  const parts: ProjectPart[] = [];
  for (const part of applyConfig(found.flat(), config)) {
    // A stated project waits for the task that creates its folder.
    const exists = part.dir === '.' || (await mirror.listFolder(commit, part.dir)) !== null;
    if (exists && !(part.isOptional && leftOut.includes(part.name))) parts.push(part);
  }
  return {
    checks: commandsOf(parts, 'checks'),
    setup: commandsOf(parts, 'setup'),
    projects: listProjects(parts),
    parts,
  };
}

/** In one folder, or with null wherever there is a project. */
async function detectAt(mirror: Mirror, commit: string, dir: string | null): Promise<Found[]> {
  const key = JSON.stringify([commit, dir]);
  const known = detected.get(key);
  if (known) return known;
  const snapshot = await takeSnapshot(mirror, commit, dir ?? '.');
  const found = dir === null ? detectProjects(snapshot) : detectIn(snapshot, dir);
  detected.set(key, found);
  return found;
}

async function takeSnapshot(mirror: Mirror, commit: string, top: string): Promise<Snapshot> {
  const listing = await mirror.listFiles(commit);
  const files = selectFiles(listing, top);
  const read = filesToRead(files).map(async (path): Promise<[string, string]> => {
    const entry = listing.get(path);
    if (!entry || kindOfMode(entry.mode) === 'submodule') return [path, ''];
    const text = texts.get(entry.oid) ?? toText(await mirror.readBlob(entry.oid));
    texts.set(entry.oid, text);
    return [path, text];
  });
  return {
    files,
    texts: new Map(await Promise.all(read)),
    isExecutable: (path) => listing.get(path)?.mode === '100755',
  };
}
