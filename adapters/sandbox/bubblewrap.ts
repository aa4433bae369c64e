import { type Confiner, outerFirst, type Policy } from './policy.ts';

export const NOBODY = '65534';

const AS_NOBODY = ['--unshare-user', '--uid', NOBODY, '--gid', NOBODY];
/** All but the cgroups': Java fails to start where its own cgroup is not the one that /sys shows. */
const NAMESPACES = ['--unshare-user-try', '--unshare-ipc', '--unshare-pid', '--unshare-uts'];
const ISOLATION = [...NAMESPACES, '--die-with-parent', '--cap-drop', 'ALL'];
const SYSTEM = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];

export function bubblewrap(program: string): Confiner {
  return { program, hasNamespaces: true, wrap: async (policy) => sandboxArguments(program, policy) };
}

function sandboxArguments(program: string, { mounts, network, cwd, asNobody }: Policy): string[] {
  const flags = { read: '--ro-bind-try', write: '--bind' };
  return [
    ...[
      program,
      ...ISOLATION,
      ...(network ? [] : ['--unshare-net']),
      ...(asNobody ? AS_NOBODY : []),
      ...SYSTEM,
    ],
    ...outerFirst(mounts).flatMap((mount) =>
      mount.type === 'empty'
        ? ['--tmpfs', mount.path]
        : [flags[mount.type], mount.source ?? mount.path, mount.path],
    ),
    ...['--chdir', cwd, '--'],
  ];
}
