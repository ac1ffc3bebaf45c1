// The loop of `ledger work`: lease a package, run a setup on it, renew the lease, send the answer, attach the session.
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { badInput, CutpointError, errorMessage } from '../../../lib/errors';
import { errorCode, requireFolder } from '../../../lib/node/disk';
import { clip } from '../../../lib/words';
import type { Engine } from '../../../rpc/engine';
import { getSetup, validateSetup } from '../../agents/setup-store';
import { isControl, Setup } from '../../agents/shared/setup';
import { requireRunnable } from '../../rollouts/run-plan';
import { buildSandboxPolicy } from '../../workspaces/sandbox-policy';
import { listOperations } from '../agent-api/operations';
import { agentRouter } from '../agent-api/router';
import { type AgentClient, type AgentReplies, createAgentClient } from '../client/client';
import { type Profile, profilesFolder } from '../client/profiles';
import { LedgerError } from '../shared/errors';
import type { WorkInput } from '../shared/inputs';
import type { LedgerRole, NoWork } from '../shared/records';
import { renderPackageInstruction } from './instruction';
import { type PackageRun, runPackage } from './run-package';

/** A setup that keeps failing would otherwise spend the project's budget on releases. */
const MAX_FAILURES = 3;
const RELEASE_TIMEOUT_MS = 15_000;

export interface PackageOutcome {
  package: string;
  role: LedgerRole;
  /** `lost`: the lease ended, or the ledger was unreachable, before the answer was in. */
  state: 'completed' | 'released' | 'lost';
  produced: string | null;
  reason: string | null;
  attached: boolean;
  kept: string | null;
  warnings: string[];
}

export interface WorkReport {
  packages: PackageOutcome[];
  stopped: 'no-work' | 'enough' | 'failing';
  /** Why each role got no work, if that is what stopped the loop. */
  noWork: NoWorkByRole;
}

export type NoWorkByRole = (NoWork & { role: LedgerRole })[];

type LeasedWork = NonNullable<AgentReplies['lease']['work']>;

/** Throws for a setup that cannot run here, before any package is leased. */
async function resolveSetup(engine: Engine, { setup: given, noSandbox }: WorkInput): Promise<Setup> {
  const parsed = Setup.safeParse(
    typeof given === 'string' ? getSetup(engine.library, given) : { name: 'The agent', agent: 'command', ...given },
  );
  if (!parsed.success) throw badInput(z.prettifyError(parsed.error).replaceAll('✖ ', ''));
  if (isControl(parsed.data)) throw badInput(`${parsed.data.name} is a control, and can do no work.`);
  const setup = await validateSetup(parsed.data);
  await requireRunnable(engine, [setup], { allow: [], variables: [], gpus: false }, noSandbox);
  return setup;
}

/** Renews the lease whenever a third of its remaining time has passed, until `signal` aborts. Rejects if it is lost. */
async function keepRenewing(
  call: AgentClient,
  { package: pkg, leaseToken }: LeasedWork,
  signal: AbortSignal,
): Promise<void> {
  // The server's clock decides, and the administrator may shorten leases at any time.
  const clockSkew = Date.parse(pkg.created) - Date.now();
  for (let { expires } = pkg; ;) {
    const left = Date.parse(expires) - clockSkew - Date.now();
    await sleep(Math.min(Math.max(left / 3, 100), 600_000), undefined, { signal });
    try {
      ({ expires } = await call('renew', { package: pkg.id, leaseToken }));
    } catch (error) {
      if (errorCode(error) !== 'unreachable') throw error;
    }
  }
}

/** Retries until the time `until`, so that an answer is not lost to a server that is restarting. */
async function retryWhileUnreachable<T>(send: () => Promise<T>, until: number, signal: AbortSignal): Promise<T> {
  for (;;) {
    try {
      return await send();
    } catch (error) {
      if (errorCode(error) !== 'unreachable' || Date.now() > until) throw error;
      await sleep(2000, undefined, { signal });
    }
  }
}

/** Without a sandbox the setup could read the library and its rubrics, which the result's reviewer has to know. */
function addNoSandboxNote({ evidence = [], ...rest }: { evidence?: unknown }): object {
  const note = { kind: 'note', value: 'The setup ran with no sandbox.' };
  return { ...rest, evidence: Array.isArray(evidence) ? [note, ...(evidence as unknown[])] : evidence };
}

/** Sends the answer, or releases the package if there is none or it is refused, and then attaches the session. */
async function submitRun(
  call: AgentClient,
  work: LeasedWork,
  run: PackageRun,
  signal: AbortSignal,
): Promise<PackageOutcome> {
  const { id, role, expires, created } = work.package;
  const lease = { package: id, leaseToken: work.leaseToken };
  const until = Date.now() + Date.parse(expires) - Date.parse(created);
  const requestPrefix = crypto.randomUUID();
  const send = <Name extends Parameters<AgentClient>[0]>(name: Name, input: object): Promise<AgentReplies[Name]> =>
    retryWhileUnreachable(
      () => call(name, { ...input, ...lease, requestId: `${requestPrefix}-${name}` }),
      until,
      signal,
    );
  const worked: PackageOutcome = {
    package: id,
    role,
    state: 'lost',
    produced: null,
    reason: run.error ?? null,
    attached: false,
    kept: run.kept ?? null,
    warnings: run.warnings,
  };
  try {
    if (run.answer) {
      await send(work.snapshot.completeWith, run.answer).then(
        (made) => Object.assign(worked, { state: 'completed', produced: made.id }),
        (error: unknown) => {
          if (!(error instanceof LedgerError) || error.code.startsWith('lease-')) throw error;
          worked.reason = `The ledger refused its answer: ${error.reason}`;
        },
      );
    }
    if (worked.state !== 'completed') {
      await send('release', { reason: clip(worked.reason ?? '', 3000) });
      worked.state = 'released';
    }
    if (run.upload) worked.attached = Boolean(await send('attach', run.upload));
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof CutpointError)) throw error;
    if (worked.state !== 'lost') worked.warnings.push(`The session was not attached: ${error.message}`);
    else {
      worked.reason = error.message;
      if (run.answer) worked.warnings.push(`The answer that was not handed in: ${JSON.stringify(run.answer)}`);
    }
  }
  return worked;
}

export async function runWorkLoop(
  engine: Engine,
  profile: Profile,
  options: WorkInput,
  signal: AbortSignal,
  { onWorked, onIdle }: { onWorked: (worked: PackageOutcome) => void; onIdle: (noWork: NoWorkByRole) => void },
): Promise<WorkReport> {
  const { project, objective, roles, poll, most: maxPackages = Infinity, keep, noSandbox } = options;
  const workspace = options.workspace === undefined ? undefined : requireFolder(options.workspace, 'The workspace');
  const setup = await resolveSetup(engine, options);
  const call = createAgentClient(engine, profile, signal);
  const operations = listOperations(agentRouter);

  async function leaseNext(): Promise<LeasedWork | NoWorkByRole> {
    const idle: NoWorkByRole = [];
    for (const role of roles) {
      const request = { project, objective, role, requestId: crypto.randomUUID() };
      const { work, noWork } = await retryWhileUnreachable(
        () => call('lease', request),
        poll === undefined ? 0 : Infinity,
        signal,
      );
      if (work) return work;
      if (noWork) idle.push({ role, ...noWork });
    }
    return idle;
  }

  async function workOnPackage(work: LeasedWork): Promise<PackageOutcome> {
    const { package: pkg, leaseToken, snapshot } = work;
    const lost = new AbortController();
    const done = new AbortController();
    const renewing = keepRenewing(call, work, done.signal).catch(
      (error: unknown) => done.signal.aborted || lost.abort(error),
    );
    const operation = operations.find(({ name }) => name === snapshot.completeWith);
    const policy = buildSandboxPolicy(engine, { noSandbox }, [profilesFolder(), profile.library]);
    const instruction = renderPackageInstruction(pkg, snapshot, operation?.details, operation?.input);
    const job = { id: pkg.id, setup, policy, workspace, keep, instruction, migrations: engine.setup.migrations };
    try {
      const run = await runPackage(job, AbortSignal.any([signal, lost.signal]))
        .catch((error: unknown): PackageRun => {
          if (signal.aborted || !lost.signal.aborted) throw error;
          return { error: errorMessage(lost.signal.reason), warnings: [] };
        })
        .finally(() => done.abort());
      await renewing;
      if (noSandbox && run.answer && snapshot.completeWith === 'submit') run.answer = addNoSandboxNote(run.answer);
      return await submitRun(call, work, run, signal);
    } catch (error) {
      // Return the work to the queue now, and not only when the lease expires.
      const lastCall = createAgentClient(engine, profile, AbortSignal.timeout(RELEASE_TIMEOUT_MS));
      const release = { package: pkg.id, leaseToken, reason: 'The worker was stopped.' };
      await lastCall('release', release).catch(() => undefined);
      throw error;
    }
  }

  const packages: PackageOutcome[] = [];
  for (let failures = 0; packages.length < maxPackages;) {
    const work = await leaseNext();
    if (Array.isArray(work)) {
      if (poll === undefined) return { packages, stopped: 'no-work', noWork: work };
      onIdle(work);
      await sleep(poll * 1000, undefined, { signal });
      continue;
    }
    const worked = await workOnPackage(work);
    packages.push(worked);
    onWorked(worked);
    failures = worked.state === 'completed' ? 0 : failures + 1;
    if (failures === MAX_FAILURES) return { packages, stopped: 'failing', noWork: [] };
  }
  return { packages, stopped: 'enough', noWork: [] };
}
