import { existsSync, readFileSync } from 'node:fs';
import { BuildStop, messageOf } from '../../core/base/errors.ts';
import type { Environment } from '../../core/config/settings.ts';
import { bubblewrap } from './bubblewrap.ts';
import { findProgram } from './find-program.ts';
import type { Confiner } from './policy.ts';
import { type Proof, probe } from './probe.ts';
import { seatbelt } from './seatbelt/seatbelt.ts';

export type Found = Confiner | { problem: string; remedy: string };

const APPARMOR = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
const CONTAINER_SIGNS = ['/.dockerenv', '/run/.containerenv', '/var/run/secrets/kubernetes.io'];
const USE_LINUX = 'Run the validate workers on Linux, in a virtual machine if need be.';

/** By program. Only a success is kept: a fault may be mended before the next build. */
const proofs = new Map<string, Promise<Proof>>();

/** This machine's sandbox, if it proves that it confines. */
export async function findSandbox(env: Environment): Promise<Found> {
  const { platform } = process;
  if (platform === 'darwin') {
    return prove(
      'Seatbelt',
      seatbelt(),
      () =>
        `It cannot start inside another sandbox, such as a coding agent's: start Specmill from a terminal. Otherwise: ${USE_LINUX}`,
    );
  }
  if (platform !== 'linux') return { problem: `Specmill has none for ${platform}`, remedy: USE_LINUX };
  const program = findProgram('bwrap', env);
  if (program) return prove('bubblewrap', bubblewrap(program), allowNamespaces);
  return {
    problem: 'bubblewrap is not installed',
    remedy: 'Install it: `apt install bubblewrap`, or `dnf install bubblewrap`.',
  };
}

async function prove(name: string, confiner: Confiner, remedyToStart: () => string): Promise<Found> {
  const { program } = confiner;
  const pending = proofs.get(program) ?? probe(confiner);
  proofs.set(program, pending);
  const proof = await pending.catch((error: unknown) => {
    proofs.delete(program);
    // A full disk is no reason to run checks unconfined.
    throw new BuildStop(
      `The sandbox could not be tried (${messageOf(error)}).`,
      'Its probe needs room in TMPDIR and a port on 127.0.0.1. Mend that, then try again.',
    );
  });
  if (proof.type === 'confines') return confiner;
  proofs.delete(program);
  if (proof.type === 'fails')
    return { problem: `${name} cannot start here (${proof.cause})`, remedy: remedyToStart() };
  return {
    problem: `${program} does not confine: a probe ${new Intl.ListFormat('en').format(proof.deeds)}`,
    remedy: confiner.hasNamespaces ? "Put your distribution's own bubblewrap first on PATH." : USE_LINUX,
  };
}

function allowNamespaces(): string {
  if (existsSync(APPARMOR) && readFileSync(APPARMOR, 'utf8').trim() === '1') {
    return (
      'AppArmor forbids its user namespace. Put `profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }` ' +
      'after `abi <abi/4.0>,` in /etc/apparmor.d/bwrap, and run `sudo systemctl reload apparmor`.'
    );
  }
  if (CONTAINER_SIGNS.some(existsSync)) {
    return 'The container forbids its namespaces. Start it with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`, or as deploy/validate.yaml does.';
  }
  return 'Allow user namespaces: `sudo sysctl user.max_user_namespaces=10000 kernel.unprivileged_userns_clone=1`.';
}
