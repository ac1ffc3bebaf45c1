import { stringify } from 'smol-toml';
import { DEFAULT_MINUTES } from '../../agents/shared/setup';
import { type Check, DEFAULT_TESTS_TIMEOUT_SECONDS, DEFAULT_TIMEOUT_SECONDS } from '../../grading/shared/rubric';
import type { Task } from '../../tasks/task';
import { buildLinkCleanup, listArtifactExcludes } from './artifacts';
import { HARBOR_LOGS, HARBOR_PATHS, type VerifierTask } from './contract';
import { modelHostname } from './judges';
import type { PrebuiltImages } from './prebuilt';

const BUILD_SECONDS = 3600;
/** For copying the delivery, and for the checks that have no limit of their own. */
const SPARE_SECONDS = 600;
const JUDGING_SECONDS = 3600;

function secondsFor(check?: Check): number {
  // A command may run on the reference too, and the tests may do so twice.
  if (check?.kind === 'tests') return 3 * (1 + (check.retries ?? 0)) * (check.timeout ?? DEFAULT_TESTS_TIMEOUT_SECONDS);
  return check?.kind === 'command' ? 2 * (check.timeout ?? DEFAULT_TIMEOUT_SECONDS) : 0;
}

export interface TaskConfigOptions {
  /** What the agent may reach besides its model's host, which Harbor adds. */
  hosts?: string[];
  /** The agent may reach every host. */
  internet?: boolean;
  images?: PrebuiltImages;
}

/** `task.toml`. The verifier has a container of its own, which gets only the artifacts. */
export function formatTaskToml(
  task: Task,
  name: string,
  { items, panel }: VerifierTask,
  { hosts = [], internet, images }: TaskConfigOptions,
): string {
  const { text } = task;
  const exclude = listArtifactExcludes(task, items);
  const judges = panel?.models ?? [];
  const keys = judges.flatMap(({ keyVariable }) => keyVariable ?? []);
  // A check has no network on this machine either.
  const network = panel
    ? {
        network_mode: 'allowlist',
        allowed_hosts: [...new Set(judges.map((judge) => modelHostname(judge).replace(/[[\]]/g, '')))],
      }
    : { network_mode: 'no-network' };
  const checking = items.reduce((total, { when, check }) => total + secondsFor(when) + secondsFor(check), 0);
  const config = {
    schema_version: '1.4',
    artifacts: [
      { source: HARBOR_PATHS.workspace, exclude },
      { source: `${HARBOR_PATHS.logs}/${HARBOR_LOGS.trajectory}` },
    ],
    task: { name: `cutpoint/${name}`, description: text.title.toWellFormed(), keywords: text.stages },
    agent: {
      timeout_sec: 60 * (text.limits.minutes ?? DEFAULT_MINUTES),
      // Only while it works. Harbor installs the agent before that, with an open network.
      ...(internet ? {} : { network_mode: 'allowlist', allowed_hosts: hosts }),
    },
    environment: {
      docker_image: images?.environment,
      workdir: HARBOR_PATHS.workspace,
      build_timeout_sec: BUILD_SECONDS,
    },
    verifier: {
      timeout_sec: checking + SPARE_SECONDS + (panel ? JUDGING_SECONDS : 0),
      environment_mode: 'separate',
      env: Object.fromEntries(keys.map((key) => [key, `\${${key}}`])),
      collect: [{ command: buildLinkCleanup(exclude), timeout_sec: SPARE_SECONDS }],
      environment: {
        docker_image: images?.tests,
        workdir: HARBOR_PATHS.tests,
        build_timeout_sec: BUILD_SECONDS,
        ...network,
      },
    },
  };
  return `${stringify(config).trimEnd()}\n`;
}
