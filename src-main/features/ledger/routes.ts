// The ledger's routes. The administrator's are here. Leasing, renewing and submitting need an agent's token.
import { z } from 'zod';
import type { Library } from '../../platform/library/library';
import { job, mutation, procedure, type RouteContext } from '../../rpc/procedure';
import { importWaitingLog } from './agent-api/attach';
import type { HandlerOptions, OperationMeta } from './agent-api/operations';
import { toInputRefusal } from './agent-api/validation-errors';
import { agentOperationRoutes, profileRoutes, workRoute } from './agent-routes';
import { exportHistoryFile, exportHistoryPart } from './export';
import { listContributions, listIntegrations, listLedgerChanges, listLedgerEvents, listPackages } from './history';
import { addAgent, authorizeAgent, issueToken, revokeAgent, withdrawToken } from './identities';
import { readLinkedProgress } from './progress';
import { proposeAsAdministrator, reportOutcome, reviewAsAdministrator } from './research';
import {
  addLedgerProject,
  addObjective,
  editLedgerProject,
  editObjective,
  limitAccount,
  setBaseline,
  setHold,
} from './settings';
import { ADMIN_INPUTS as INPUTS, ContributionsInput, PackageInput, ProgressInput, ThreadInput } from './shared/inputs';
import { BUILT_IN_ACTORS } from './shared/records';
import type { LedgerReader, LedgerWriter } from './store';
import { readLedger, recordRefusal, runAsAdministrator } from './transactions';
import { verifyLedger } from './verify';
import {
  diagnoseNoWork,
  listLedgerAgents,
  listLedgerProjects,
  listWaitingSubjects,
  readLinkedPackage,
  readLinkedThread,
  readProjectOverview,
} from './views';

/** A route that writes. Input that fails its schema is refused with an audit event, as an agent's is. */
const writeRoute = (summary: string, example: string, argument?: string): typeof procedure =>
  mutation('ledger')
    .meta({ summary, example, argument } satisfies OperationMeta)
    .use(async ({ context, path, next }, input) => {
      try {
        return await next();
      } catch (error) {
        const refusal = toInputRefusal(error, input);
        if (!refusal) throw error;
        const request = { operation: path.at(-1) ?? '', input };
        throw recordRefusal(context.engine.library, BUILT_IN_ACTORS.administrator, request, refusal);
      }
    });

const readRoute = (summary: string, example: string, argument?: string, columns?: string): typeof procedure =>
  procedure.meta({ summary, example, argument, columns: columns?.split(' '), reads: true } satisfies OperationMeta);

const writeHandler =
  <Input, Reply>(work: (writes: LedgerWriter, input: Input, library: Library) => Reply) =>
  ({ context: { engine }, input, path }: HandlerOptions<RouteContext, Input>): Reply =>
    runAsAdministrator(engine.library, { operation: path.at(-1) ?? '', input }, (writes) =>
      work(writes, input, engine.library),
    );

const readHandler =
  <Input, Reply>(read: (records: LedgerReader, input: Input, library: Library) => Reply) =>
  ({ context: { engine }, input }: HandlerOptions<RouteContext, Input>): Reply =>
    readLedger(engine.library, (records) => read(records, input, engine.library));

const Format = z.enum(['jsonl', 'csv']);

export const adminRouter = {
  projects: readRoute('List the projects', '', undefined, 'id state leases review accepted adopted name').handler(
    readHandler(listLedgerProjects),
  ),
  project: readRoute('Show a project: its settings, objectives, and what waits', 'prj-1', 'project')
    .input(INPUTS.project)
    .handler(readHandler((records, { project }) => readProjectOverview(records, project))),
  addProject: writeRoute('Start a project', 'speed --context-file CONTEXT.md', 'name')
    .input(INPUTS.addProject)
    .handler(writeHandler(addLedgerProject)),
  editProject: writeRoute(
    'Change its context, limits, gates, roles or state',
    'prj-1 --max-leases 4 --result-gate off',
    'project',
  )
    .input(INPUTS.editProject)
    .handler(writeHandler(editLedgerProject)),
  limitAccount: writeRoute('Limit the leases over all projects', '--max-leases 8')
    .input(INPUTS.limitAccount)
    .handler(writeHandler(limitAccount)),

  addObjective: writeRoute(
    'Add an objective',
    'prj-1 --name "Faster tests" --metric "Wall time" --unit s --direction lower',
    'project',
  )
    .input(INPUTS.addObjective)
    .handler(writeHandler(addObjective)),
  editObjective: writeRoute(
    'Change an objective. A new definition is a new version',
    'obj-1 --constraints "No test is removed"',
    'objective',
  )
    .input(INPUTS.editObjective)
    .handler(writeHandler(editObjective)),
  setBaseline: writeRoute('Set a version’s canonical baseline', 'obj-1 --value 97', 'objective')
    .input(INPUTS.setBaseline)
    .handler(writeHandler(setBaseline)),
  progress: readRoute(
    'Show how one version of an objective stands',
    'obj-1 --objective-version 2',
    'objective',
    'id value state outcome title',
  )
    .input(ProgressInput)
    .handler(readHandler(readLinkedProgress)),

  agents: readRoute(
    'List the agents, and when each was last seen',
    '',
    undefined,
    'id name state lastSeen leases projects',
  ).handler(readHandler(listLedgerAgents)),
  addAgent: writeRoute(
    'Make an agent, and print its token this once',
    'lab-1 --project prj-1 --roles experimenter',
    'name',
  )
    .input(INPUTS.addAgent)
    .handler(writeHandler(addAgent)),
  issueToken: writeRoute('Replace an agent’s token, which ends its leases', 'lab-1 --days 30', 'agent')
    .input(INPUTS.issueToken)
    .handler(writeHandler(issueToken)),
  withdrawToken: writeRoute('Leave an agent with no token', 'lab-1', 'agent')
    .input(INPUTS.withdrawToken)
    .handler(writeHandler(withdrawToken)),
  authorize: writeRoute('Set an agent’s roles in a project', 'lab-1 --project prj-1 --roles proposer reviewer', 'agent')
    .input(INPUTS.authorize)
    .handler(writeHandler(authorizeAgent)),
  revoke: writeRoute('Revoke an agent for good, or one authorization', 'lab-1 --project prj-1', 'agent')
    .input(INPUTS.revoke)
    .handler(writeHandler(revokeAgent)),
  why: readRoute(
    'Name the first check that keeps an agent from work',
    'lab-1 --project prj-1 --role experimenter',
    'agent',
  )
    .input(INPUTS.why)
    .handler(readHandler(diagnoseNoWork)),

  queue: readRoute(
    'List what waits for a review, changes or integration, or is on hold',
    'prj-1 --waiting integration',
    'project',
    'id created author state title',
  )
    .input(INPUTS.queue)
    .handler(readHandler(listWaitingSubjects)),
  thread: readRoute('Follow one idea to its outcome, with its evidence', 'res-3', 'id')
    .input(ThreadInput)
    .handler(readHandler((records, { id }, library) => readLinkedThread(records, id, library))),
  propose: writeRoute('Add a hypothesis of your own', 'obj-1 --title "Cache the tokenizer"', 'objective')
    .input(INPUTS.propose)
    .handler(writeHandler(proposeAsAdministrator)),
  review: writeRoute(
    'Review a hypothesis or result',
    'res-3 --decision approve --reason "It follows the procedure"',
    'subject',
  )
    .input(INPUTS.review)
    .handler(writeHandler(reviewAsAdministrator)),
  hold: writeRoute('Block new leases on something', 'res-3 --reason "The figure is in doubt"', 'id')
    .input(INPUTS.hold)
    .handler(writeHandler(setHold)),
  lift: writeRoute('Lift a hold', 'res-3', 'id').input(INPUTS.lift).handler(writeHandler(setHold)),
  report: writeRoute(
    'Record an external outcome, or append a correction',
    'cs-1 --outcome declined --reason "Closed" --corrects out-1',
    'changeSet',
  )
    .input(INPUTS.report)
    .handler(writeHandler(reportOutcome)),

  packages: readRoute('List the work packages', 'prj-1 --state expired', 'project', 'id created agent role state title')
    .input(INPUTS.packages)
    .handler(readHandler(listPackages)),
  package: readRoute('Show a package with its snapshot, renewals and session', 'pkg-7', 'package')
    .input(PackageInput)
    .handler(readHandler((records, input, library) => readLinkedPackage(records, input.package, library))),
  importLog: writeRoute('Import an attached log that waits for your consent', 'pkg-7', 'package')
    .input(PackageInput)
    .handler(
      job('Importing', async (engine, input, progress) => {
        const imported = await importWaitingLog(engine, input.package, progress);
        engine.publish({ changed: 'sessions' });
        return imported;
      }),
    ),

  contributions: readRoute(
    'List the contributions, failures included',
    'prj-1 --agent lab-1 --since 2030-01-01',
    'project',
    'id time author role outcome title',
  )
    .input(ContributionsInput)
    .handler(readHandler(listContributions)),
  integrations: readRoute(
    'List the change sets with their outcome reports',
    'prj-1 --outcome not-reported',
    'project',
    'id created author results outcome reference',
  )
    .input(INPUTS.integrations)
    .handler(readHandler(listIntegrations)),
  events: readRoute(
    'List the audit events',
    'prj-1 --outcome denied',
    'project',
    'seq time actor operation target outcome code request',
  )
    .input(INPUTS.events)
    .handler(readHandler(listLedgerEvents)),
  changes: readRoute('List the public changes', 'prj-1 --id res-3', 'project', 'seq time actor action id request')
    .input(INPUTS.changes)
    .handler(readHandler(listLedgerChanges)),

  /** For the window, which joins the parts into a download. */
  exportPart: procedure
    .input(INPUTS.project.extend({ format: Format, after: z.int().min(0).optional() }))
    .handler(readHandler(exportHistoryPart)),
  export: readRoute('Write a project’s whole history to a file', 'prj-1 --out history.jsonl', 'project')
    .input(
      INPUTS.project.extend({
        out: z.string().min(1).describe('The file'),
        format: Format.optional().describe('The format (default: by the file’s name)'),
        overwrite: z.boolean().optional().describe('Replace the file if it exists'),
      }),
    )
    .handler(readHandler(exportHistoryFile)),
  verify: readRoute('Check that the public changes rebuild every record', '').handler(readHandler(verifyLedger)),
};

export const ledgerRoutes = {
  // Where an agent's operation and the administrator's have the same name, the administrator's wins.
  ...agentOperationRoutes,
  ...adminRouter,
  /** All of an agent's operations, including those whose names the administrator's routes take. */
  agent: agentOperationRoutes,
  /** Leases packages, runs a setup on each, and hands in its answers. */
  work: workRoute,
  profiles: profileRoutes,
};
