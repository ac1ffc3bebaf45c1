// The ready loop: lease a package, run a setup on it, keep the lease, hand in its answer and attach its session.
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { instructionFor } from '../../ledger/instruction';
import { type Shift, workOn } from '../../ledger/shift';
import { CutpointError, messageOf } from '../../model/errors';
import type { NoWork, Role } from '../../model/ledger';
import { LedgerError } from '../../model/ledger/errors';
import { isControl, Setup } from '../../model/suite';
import { clip } from '../../model/words';
import { errorCode, requireFolder } from '../../platform/disk';
import { sandboxStatus } from '../../platform/sandbox/sandbox';
import { launchOf } from '../../rollouts/launch';
import { checkSetup, getSetup } from '../../rollouts/setups';
import type { Engine } from '../engine';
import { sandboxPolicy } from '../rollouts/hidden';
import { agentRouter } from './agent';
import { type AgentClient, agentClient, type Replies } from './client';
import { operationsOf } from './operations';
import { type Profile, profilesFolder } from './profiles';

/** A setup that keeps failing would otherwise spend the project's budget on releases. */
const MAX_FAILURES = 3;
const PARTING_MS = 15_000;

export interface WorkOrder {
  project: string;
  /** Tried in this order. */
  roles: Role[];
  objective?: string;
  /** A saved setup's name, or one that is given whole. */
  setup: string | Partial<Setup>;
  workspace?: string;
  keep?: string;
  noSandbox?: boolean;
  /** Stop after this many packages. */
  most?: number;
  /** Seconds to wait when there is no work. Without it, the loop then stops. */
  poll?: number;
}

export interface Worked {
  package: string;
  role: Role;
  /** `lost`: the lease ended, or the ledger was out of reach, before the answer was in. */
  state: 'completed' | 'released' | 'lost';
  produced: string | null;
  reason: string | null;
  attached: boolean;
  kept: string | null;
  warnings: string[];
}

export interface WorkReport {
  packages: Worked[];
  stopped: 'no-work' | 'enough' | 'failing';
  /** Why each role got none, if that is what stopped the loop. */
  noWork: Idle;
}

export type Idle = (NoWork & { role: Role })[];

type Work = NonNullable<Replies['lease']['work']>;

async function setupOf(engine: Engine, { setup: given, noSandbox }: WorkOrder): Promise<Setup> {
  const parsed = Setup.safeParse(
    typeof given === 'string' ? getSetup(engine.library, given) : { name: 'The agent', agent: 'command', ...given },
  );
  if (!parsed.success) throw new CutpointError('bad-input', z.prettifyError(parsed.error).replaceAll('✖ ', ''));
  if (isControl(parsed.data))
    throw new CutpointError('bad-input', `${parsed.data.name} is a control, and can do no work.`);
  const setup = await checkSetup(parsed.data);
  await launchOf(setup);
  const sandbox = noSandbox ? undefined : await sandboxStatus();
  if (sandbox?.available === false) throw new CutpointError('bad-input', `${sandbox.reason} ${sandbox.remedy}`);
  return setup;
}

/** Renews after a third of the time that is left until `signal` ends, and rejects once the lease is gone. */
async function keepLease(call: AgentClient, { package: pkg, leaseToken }: Work, signal: AbortSignal): Promise<void> {
  // The server's clock decides, and the administrator may shorten the term at any time.
  const ahead = Date.parse(pkg.created) - Date.now();
  for (let { expires } = pkg; ;) {
    const left = Date.parse(expires) - ahead - Date.now();
    await sleep(Math.min(Math.max(left / 3, 100), 600_000), undefined, { signal });
    try {
      ({ expires } = await call('renew', { package: pkg.id, leaseToken }));
    } catch (error) {
      if (errorCode(error) !== 'unreachable') throw error;
    }
  }
}

/** Once an answer is in hand it must get through, so this waits for a server that is away. */
async function insist<T>(send: () => Promise<T>, until: number, signal: AbortSignal): Promise<T> {
  for (;;) {
    try {
      return await send();
    } catch (error) {
      if (errorCode(error) !== 'unreachable' || Date.now() > until) throw error;
      await sleep(2000, undefined, { signal });
    }
  }
}

/** Such a setup could read the library, and so any rubric, which whoever reviews its result has to know. */
function markUnconfined({ evidence = [], ...rest }: { evidence?: unknown }): object {
  const note = { kind: 'note', value: 'The setup ran with no sandbox.' };
  return { ...rest, evidence: Array.isArray(evidence) ? [note, ...(evidence as unknown[])] : evidence };
}

async function finish(call: AgentClient, work: Work, shift: Shift, signal: AbortSignal): Promise<Worked> {
  const { id, role, expires, created } = work.package;
  const lease = { package: id, leaseToken: work.leaseToken };
  const until = Date.now() + Date.parse(expires) - Date.parse(created);
  const send = <Name extends Parameters<AgentClient>[0]>(name: Name, input: object): Promise<Replies[Name]> =>
    insist(() => call(name, { ...input, ...lease, requestId: `${requests}-${name}` }), until, signal);
  const requests = crypto.randomUUID();
  const worked: Worked = {
    package: id,
    role,
    state: 'lost',
    produced: null,
    reason: shift.fault ?? null,
    attached: false,
    kept: shift.kept ?? null,
    warnings: shift.warnings,
  };
  try {
    if (shift.answer) {
      await send(work.snapshot.completeWith, shift.answer).then(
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
    if (shift.upload) worked.attached = Boolean(await send('attach', shift.upload));
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof CutpointError)) throw error;
    if (worked.state !== 'lost') worked.warnings.push(`The session was not attached: ${error.message}`);
    else {
      worked.reason = error.message;
      if (shift.answer) worked.warnings.push(`The answer that was not handed in: ${JSON.stringify(shift.answer)}`);
    }
  }
  return worked;
}

export async function workLoop(
  engine: Engine,
  profile: Profile,
  order: WorkOrder,
  signal: AbortSignal,
  { onWorked, onIdle }: { onWorked: (worked: Worked) => void; onIdle: (noWork: Idle) => void },
): Promise<WorkReport> {
  const { project, objective, roles, poll, most = Infinity, keep, noSandbox } = order;
  const workspace = order.workspace === undefined ? undefined : requireFolder(order.workspace, 'The workspace');
  const setup = await setupOf(engine, order);
  const call = agentClient(engine, profile, signal);
  const operations = operationsOf(agentRouter);

  async function ask(): Promise<Work | Idle> {
    const idle: Idle = [];
    for (const role of roles) {
      const request = { project, objective, role, requestId: crypto.randomUUID() };
      const { work, noWork } = await insist(() => call('lease', request), poll === undefined ? 0 : Infinity, signal);
      if (work) return work;
      if (noWork) idle.push({ role, ...noWork });
    }
    return idle;
  }

  async function take(work: Work): Promise<Worked> {
    const { package: pkg, leaseToken, snapshot } = work;
    const lost = new AbortController();
    const done = new AbortController();
    const keeping = keepLease(call, work, done.signal).catch(
      (error: unknown) => done.signal.aborted || lost.abort(error),
    );
    const operation = operations.find(({ name }) => name === snapshot.completeWith);
    const policy = sandboxPolicy(engine, { noSandbox }, [profilesFolder(), profile.library]);
    const job = {
      id: pkg.id,
      setup,
      policy,
      workspace,
      keep,
      instruction: instructionFor(pkg, snapshot, operation?.details, operation?.input),
    };
    try {
      const shift = await workOn(job, AbortSignal.any([signal, lost.signal]))
        .catch((error: unknown): Shift => {
          if (signal.aborted || !lost.signal.aborted) throw error;
          return { fault: messageOf(lost.signal.reason), warnings: [] };
        })
        .finally(() => done.abort());
      await keeping;
      if (noSandbox && shift.answer && snapshot.completeWith === 'submit') shift.answer = markUnconfined(shift.answer);
      return await finish(call, work, shift, signal);
    } catch (error) {
      // The work goes back to the queue now, not when the lease runs out.
      const parting = agentClient(engine, profile, AbortSignal.timeout(PARTING_MS));
      await parting('release', { package: pkg.id, leaseToken, reason: 'The worker was stopped.' }).catch(
        () => undefined,
      );
      throw error;
    }
  }

  const packages: Worked[] = [];
  for (let failures = 0; packages.length < most;) {
    const work = await ask();
    if (Array.isArray(work)) {
      if (poll === undefined) return { packages, stopped: 'no-work', noWork: work };
      onIdle(work);
      await sleep(poll * 1000, undefined, { signal });
      continue;
    }
    const worked = await take(work);
    packages.push(worked);
    onWorked(worked);
    failures = worked.state === 'completed' ? 0 : failures + 1;
    if (failures === MAX_FAILURES) return { packages, stopped: 'failing', noWork: [] };
  }
  return { packages, stopped: 'enough', noWork: [] };
}
