// Every operation that an agent's token allows. The HTTP API, OpenAPI document, commands and MCP tools derive from it.
import { os } from '@orpc/server';
import { z } from 'zod';
import type { Engine } from '../../../rpc/engine';
import { findAuthorization } from '../dispatch';
import { listContributions, readIdeaThread } from '../history';
import {
  getAuthorizedProject,
  getOwnPackage,
  leasePackage,
  readPackageSnapshot,
  releasePackage,
  renewLease,
} from '../leases';
import { readObjectiveProgress } from '../progress';
import { integrateResults, proposeHypothesis, reportOutcome, reviewAsAgent, submitResult } from '../research';
import { LedgerError, type RefusalCode } from '../shared/errors';
import { AGENT_INPUTS, MAX_ATTACHMENT_BYTES, PackageInput } from '../shared/inputs';
import {
  AgentIdentity,
  ChangeSet,
  Contribution,
  Hypothesis,
  IdeaThread,
  LedgerResult,
  LedgerReview,
  MeasuredResult,
  NoWork,
  ObjectiveDefinition,
  OutcomeReport,
  PackageSnapshot,
  PackageView,
  Standings,
  WorkPackage,
} from '../shared/records';
import { type LedgerReader, type LedgerWriter, recordNotFound } from '../store';
import { deriveLeaseToken } from '../tokens';
import { type AgentCaller, readLedger, recordRefusal, runAsAgent } from '../transactions';
import { readAgentIdentity, readPackageView } from '../views';
import { attachLog } from './attach';
import type { HandlerOptions, OperationMeta } from './operations';

interface AgentContext {
  engine: Engine;
  caller: AgentCaller;
}

const operation = os.$context<AgentContext>().$meta<Partial<OperationMeta>>({});

const writeHandler =
  <Input, Reply>(work: (writes: LedgerWriter, input: Input, token: string) => Reply) =>
  ({ context: { engine, caller }, input, path }: HandlerOptions<AgentContext, Input>): Reply =>
    runAsAgent(engine.library, caller, { operation: path.join(), input }, (writes) =>
      work(writes, input, caller.token),
    );

/** A read writes an audit event only if it is refused. */
const readHandler =
  <Input, Reply>(read: (records: LedgerReader, input: Input, caller: AgentCaller) => Reply) =>
  ({ context: { engine, caller }, input, path }: HandlerOptions<AgentContext, Input>): Reply => {
    try {
      return readLedger(engine.library, (records) => read(records, input, caller));
    } catch (error) {
      throw error instanceof LedgerError
        ? recordRefusal(engine.library, caller.agent.id, { operation: path.join(), input }, error)
        : error;
    }
  };

/** A record of a project that the agent is not authorized for is reported as not found. */
function requireVisible(
  records: LedgerReader,
  { agent }: AgentCaller,
  kinds: ('objective' | 'hypothesis' | 'result' | 'review' | 'change-set')[],
  id: string,
): void {
  const [, { project }] = records.getOneOf(kinds, id);
  if (!findAuthorization(records, agent.id, project)) throw recordNotFound(kinds.join(' or '), id);
}

const pageShape = <Row extends z.ZodType>(row: Row): { rows: z.ZodArray<Row>; next: z.ZodNullable<z.ZodInt> } => ({
  rows: z.array(row).describe('Newest first'),
  next: z.int().nullable().describe('Goes in `before` for the following page. Null on the last'),
});

const LEASE_REFUSALS: RefusalCode[] = [
  'not-found',
  'not-authorized',
  'wrong-lease-token',
  'lease-expired',
  'lease-ended',
  'already-submitted',
];
const COMPLETION_REFUSALS: RefusalCode[] = [...LEASE_REFUSALS, 'wrong-role'];
const LEASE_EXAMPLE = 'pkg-7 --lease-token cpl_…';

export const agentRouter = {
  whoami: operation
    .meta({
      summary: 'Say who the agent is, with its projects, roles, objectives and live leases',
      example: '--profile lab',
      reads: true,
    })
    .input(AGENT_INPUTS.whoami)
    .output(AgentIdentity)
    .handler(readHandler((records, _, { agent }) => readAgentIdentity(records, agent))),

  lease: operation
    .meta({
      summary: 'Ask for work in a role',
      details:
        'Gives the oldest eligible work as a package, with a lease token and a snapshot of all that the work needs. Complete it with the operation in `snapshot.completeWith`, `renew` it before `package.expires`, or `release` it. No work is an ordinary reply: `work` is null and `noWork` says why, so ask again later.',
      example: 'prj-1 --role experimenter',
      argument: 'project',
      refusals: ['not-authorized', 'not-found'],
    })
    .input(AGENT_INPUTS.lease)
    .output(
      z.object({
        work: z
          .object({
            package: WorkPackage,
            leaseToken: z.string().describe('Needed by every later call on the package'),
            snapshot: PackageSnapshot,
          })
          .nullable(),
        noWork: NoWork.nullable(),
      }),
    )
    .handler((call) => {
      const granted = writeHandler(leasePackage)(call);
      if ('noWork' in granted) return { work: null, ...granted };
      const { engine, caller } = call.context;
      const snapshot = readLedger(engine.library, (records) => readPackageSnapshot(records, granted.package.id));
      return {
        work: { ...granted, leaseToken: deriveLeaseToken(caller.token, granted.package.id), snapshot },
        noWork: null,
      };
    }),

  renew: operation
    .meta({
      summary: 'Keep a lease for another full term from now',
      example: LEASE_EXAMPLE,
      argument: 'package',
      refusals: LEASE_REFUSALS,
    })
    .input(AGENT_INPUTS.renew)
    .output(WorkPackage)
    .handler(writeHandler(renewLease)),

  release: operation
    .meta({
      summary: 'Give a package back undone, for another agent',
      example: `${LEASE_EXAMPLE} --reason "No GPU is free"`,
      argument: 'package',
      refusals: LEASE_REFUSALS,
    })
    .input(AGENT_INPUTS.release)
    .output(WorkPackage)
    .handler(writeHandler(releasePackage)),

  propose: operation
    .meta({
      summary: 'Complete a proposer’s package with a hypothesis',
      details: 'If the snapshot’s task has a hypothesis, its review asked for changes, and this one answers it.',
      example: `${LEASE_EXAMPLE} --title "Cache the tokenizer"`,
      argument: 'package',
      refusals: COMPLETION_REFUSALS,
    })
    .input(AGENT_INPUTS.propose)
    .output(Hypothesis)
    .handler(writeHandler(proposeHypothesis)),

  submit: operation
    .meta({
      summary: 'Complete an experimenter’s package with a result',
      details:
        'Give `trials`, measured by the objective’s procedure and in its unit, or else a `failure`. Report every trial, not only the best. If the snapshot’s task has a result, its review asked for changes, and this one answers it.',
      example: `${LEASE_EXAMPLE} --summary "7 s faster" --trials '[{"candidate": 90, "baseline": 97}]'`,
      argument: 'package',
      refusals: [...COMPLETION_REFUSALS, 'non-finite'],
    })
    .input(AGENT_INPUTS.submit)
    .output(LedgerResult)
    .handler(writeHandler(submitResult)),

  review: operation
    .meta({
      summary: 'Complete a reviewer’s package with a decision',
      details: 'Approving a result accepts it as evidence. That never means that it is adopted.',
      example: `${LEASE_EXAMPLE} --subject res-3 --decision approve --reason "It follows the procedure"`,
      argument: 'package',
      refusals: [...COMPLETION_REFUSALS, 'self-review'],
    })
    .input(AGENT_INPUTS.review)
    .output(LedgerReview)
    .handler(writeHandler(reviewAsAgent)),

  integrate: operation
    .meta({
      summary: 'Complete an integrator’s package with a change set',
      details:
        'Results that are left out go back to the queue. The change set has no outcome until one is reported with `report`.',
      example: `${LEASE_EXAMPLE} --results res-3 --reference https://example.org/pull/12`,
      argument: 'package',
      refusals: [...COMPLETION_REFUSALS, 'on-hold'],
    })
    .input(AGENT_INPUTS.integrate)
    .output(ChangeSet)
    .handler(writeHandler(integrateResults)),

  report: operation
    .meta({
      summary: 'Report what the target project did with a change set',
      details:
        'For the integrator who made it, and under no lease. The newest report is current, and none is ever erased.',
      example: 'cs-1 --outcome adopted --reason "Merged as 4f2a9c1"',
      argument: 'changeSet',
      refusals: ['not-found', 'not-authorized', 'not-integrator'],
    })
    .input(AGENT_INPUTS.report)
    .output(OutcomeReport)
    .handler(writeHandler(reportOutcome)),

  attach: operation
    .meta({
      summary: 'Attach the session in which a package was worked on',
      details:
        'Once for each package, before or after it is completed or released. No agent can read the session back.',
      example: `${LEASE_EXAMPLE} --log-file session.jsonl`,
      argument: 'package',
      refusals: [
        'not-found',
        'not-authorized',
        'wrong-lease-token',
        'lease-expired',
        'already-attached',
        'not-a-session',
      ],
      bodyBytes: MAX_ATTACHMENT_BYTES,
    })
    .input(AGENT_INPUTS.attach)
    .output(PackageInput)
    .handler(({ context, input }) => attachLog(context.engine, context.caller, input)),

  package: operation
    .meta({
      summary: 'Show one of the agent’s packages as it stands',
      example: 'pkg-7',
      argument: 'package',
      reads: true,
      refusals: ['not-found', 'not-authorized'],
    })
    .input(AGENT_INPUTS.package)
    .output(PackageView)
    .handler(
      readHandler((records, input, { agent }) =>
        readPackageView(records, getOwnPackage(records, agent.id, input.package)),
      ),
    ),

  progress: operation
    .meta({
      summary: 'Show how one version of an objective stands',
      example: 'obj-1',
      argument: 'objective',
      columns: ['id', 'value', 'state', 'outcome', 'title'],
      reads: true,
      refusals: ['not-found'],
    })
    .input(AGENT_INPUTS.progress)
    .output(
      Standings.extend({ definition: ObjectiveDefinition.extend({ version: z.int() }), ...pageShape(MeasuredResult) }),
    )
    .handler(
      readHandler((records, input, caller) => {
        requireVisible(records, caller, ['objective'], input.objective);
        return readObjectiveProgress(records, input);
      }),
    ),

  contributions: operation
    .meta({
      summary: 'List what has been tried in a project, failures included',
      example: 'prj-1 --role experimenter --outcome rejected',
      argument: 'project',
      columns: ['id', 'time', 'author', 'role', 'outcome', 'title'],
      reads: true,
      refusals: ['not-found', 'not-authorized'],
    })
    .input(AGENT_INPUTS.contributions)
    .output(z.object(pageShape(Contribution)))
    .handler(
      readHandler((records, input, { agent }) =>
        listContributions(records, { ...input, project: getAuthorizedProject(records, agent.id, input.project).id }),
      ),
    ),

  thread: operation
    .meta({
      summary: 'Follow one idea from its proposal to its outcome',
      example: 'res-3',
      argument: 'id',
      reads: true,
      refusals: ['not-found'],
    })
    .input(AGENT_INPUTS.thread)
    .output(IdeaThread)
    .handler(
      readHandler((records, { id }, caller) => {
        requireVisible(records, caller, ['hypothesis', 'result', 'review', 'change-set'], id);
        return readIdeaThread(records, id);
      }),
    ),
} satisfies Record<AgentOperation, unknown>;

export type AgentOperation = keyof typeof AGENT_INPUTS;
