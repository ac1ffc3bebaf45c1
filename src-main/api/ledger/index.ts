// The administrator's side of the ledger. It can neither lease, renew nor submit: those need an agent's token.
import { z } from 'zod';
import { addAgent, authorize, issueToken, revoke, withdrawToken } from '../../ledger/agents';
import { exportPart } from '../../ledger/export';
import { listChanges, listContributions, listEvents, listIntegrations, listPackages } from '../../ledger/history';
import { administer, refuse, view } from '../../ledger/journal';
import { linkTo } from '../../ledger/links';
import { baselineOf, progressOf } from '../../ledger/progress';
import type { Records, Writes } from '../../ledger/records';
import { proposeAsAdministrator, reportOutcome, reviewAsAdministrator } from '../../ledger/research';
import {
  addObjective,
  addProject,
  editObjective,
  editProject,
  limitAccount,
  setBaseline,
  setHold,
} from '../../ledger/settings';
import { verify } from '../../ledger/verify';
import {
  diagnose,
  linkedPackage,
  linkedThread,
  listAgents,
  listProjects,
  listWaiting,
  overviewOf,
} from '../../ledger/views';
import { CutpointError } from '../../model/errors';
import { ACTORS } from '../../model/ledger';
import {
  ADMIN_INPUTS as INPUTS,
  ContributionsInput,
  PackageInput,
  ProgressInput,
  ThreadInput,
} from '../../model/ledger/inputs';
import type { Library } from '../../platform/library/library';
import { writeReportFile } from '../../reports/report-file';
import { asJob, changing, type Context, procedure } from '../procedure';
import { importWaiting } from './attaching';
import type { About } from './operations';
import { refusalOf } from './refusals';

interface Call<Input> {
  context: Context;
  input: Input;
  path: readonly string[];
}

const change = (summary: string, example: string, argument?: string): typeof procedure =>
  changing('ledger')
    .meta({ summary, example, argument } satisfies About)
    .use(async ({ context, path, next }, input) => {
      try {
        return await next();
      } catch (error) {
        const refusal = refusalOf(error, input);
        throw refusal
          ? refuse(context.engine.library, ACTORS.administrator, { operation: path.at(-1) ?? '', input }, refusal)
          : error;
      }
    });

const show = (summary: string, example: string, argument?: string, columns?: string): typeof procedure =>
  procedure.meta({ summary, example, argument, columns: columns?.split(' '), reads: true } satisfies About);

const writing =
  <Input, Reply>(work: (writes: Writes, input: Input, library: Library) => Reply) =>
  ({ context: { engine }, input, path }: Call<Input>): Reply =>
    administer(engine.library, { operation: path.at(-1) ?? '', input }, (writes) =>
      work(writes, input, engine.library),
    );

const reading =
  <Input, Reply>(read: (records: Records, input: Input, library: Library) => Reply) =>
  ({ context: { engine }, input }: Call<Input>): Reply =>
    view(engine.library, (records) => read(records, input, engine.library));

const Format = z.enum(['jsonl', 'csv']);

export const adminRouter = {
  projects: show('List the projects', '', undefined, 'id state leases review accepted adopted name').handler(
    reading(listProjects),
  ),
  project: show('Show a project: its settings, objectives, and what waits', 'prj-1', 'project')
    .input(INPUTS.project)
    .handler(reading((records, { project }) => overviewOf(records, project))),
  addProject: change('Start a project', 'speed --context-file CONTEXT.md', 'name')
    .input(INPUTS.addProject)
    .handler(writing(addProject)),
  editProject: change(
    'Change its context, limits, gates, roles or state',
    'prj-1 --max-leases 4 --result-gate off',
    'project',
  )
    .input(INPUTS.editProject)
    .handler(writing(editProject)),
  limitAccount: change('Limit the leases over all projects', '--max-leases 8')
    .input(INPUTS.limitAccount)
    .handler(writing(limitAccount)),

  addObjective: change(
    'Add an objective',
    'prj-1 --name "Faster tests" --metric "Wall time" --unit s --direction lower',
    'project',
  )
    .input(INPUTS.addObjective)
    .handler(writing(addObjective)),
  editObjective: change(
    'Change an objective. A new definition is a new version',
    'obj-1 --constraints "No test is removed"',
    'objective',
  )
    .input(INPUTS.editObjective)
    .handler(writing(editObjective)),
  setBaseline: change('Set a version’s canonical baseline', 'obj-1 --value 97', 'objective')
    .input(INPUTS.setBaseline)
    .handler(writing(setBaseline)),
  progress: show(
    'Show how one version of an objective stands',
    'obj-1 --objective-version 2',
    'objective',
    'id value state outcome title',
  )
    .input(ProgressInput)
    .handler(
      reading((records, input, library) => {
        const progress = progressOf(records, input);
        const { suite } = progress.definition;
        return {
          ...progress,
          baselineNote: baselineOf(records, progress.definition)?.note ?? '',
          suite: suite === null ? null : linkTo(library, 'suite', suite),
        };
      }),
    ),

  agents: show(
    'List the agents, and when each was last seen',
    '',
    undefined,
    'id name state lastSeen leases projects',
  ).handler(reading(listAgents)),
  addAgent: change('Make an agent, and print its token this once', 'lab-1 --project prj-1 --roles experimenter', 'name')
    .input(INPUTS.addAgent)
    .handler(writing(addAgent)),
  issueToken: change('Replace an agent’s token, which ends its leases', 'lab-1 --days 30', 'agent')
    .input(INPUTS.issueToken)
    .handler(writing(issueToken)),
  withdrawToken: change('Leave an agent with no token', 'lab-1', 'agent')
    .input(INPUTS.withdrawToken)
    .handler(writing(withdrawToken)),
  authorize: change('Set an agent’s roles in a project', 'lab-1 --project prj-1 --roles proposer reviewer', 'agent')
    .input(INPUTS.authorize)
    .handler(writing(authorize)),
  revoke: change('Revoke an agent for good, or one authorization', 'lab-1 --project prj-1', 'agent')
    .input(INPUTS.revoke)
    .handler(writing(revoke)),
  why: show('Name the first check that keeps an agent from work', 'lab-1 --project prj-1 --role experimenter', 'agent')
    .input(INPUTS.why)
    .handler(reading(diagnose)),

  queue: show(
    'List what waits for a review, changes or integration, or is on hold',
    'prj-1 --waiting integration',
    'project',
    'id created author state title',
  )
    .input(INPUTS.queue)
    .handler(reading(listWaiting)),
  thread: show('Follow one idea to its outcome, with its evidence', 'res-3', 'id')
    .input(ThreadInput)
    .handler(reading((records, { id }, library) => linkedThread(records, id, library))),
  propose: change('Add a hypothesis of your own', 'obj-1 --title "Cache the tokenizer"', 'objective')
    .input(INPUTS.propose)
    .handler(writing(proposeAsAdministrator)),
  review: change(
    'Review a hypothesis or result',
    'res-3 --decision approve --reason "It follows the procedure"',
    'subject',
  )
    .input(INPUTS.review)
    .handler(writing(reviewAsAdministrator)),
  hold: change('Block new leases on something', 'res-3 --reason "The figure is in doubt"', 'id')
    .input(INPUTS.hold)
    .handler(writing(setHold)),
  lift: change('Lift a hold', 'res-3', 'id').input(INPUTS.lift).handler(writing(setHold)),
  report: change(
    'Record an external outcome, or append a correction',
    'cs-1 --outcome declined --reason "Closed" --corrects out-1',
    'changeSet',
  )
    .input(INPUTS.report)
    .handler(writing(reportOutcome)),

  packages: show('List the work packages', 'prj-1 --state expired', 'project', 'id created agent role state title')
    .input(INPUTS.packages)
    .handler(reading(listPackages)),
  package: show('Show a package with its snapshot, renewals and session', 'pkg-7', 'package')
    .input(PackageInput)
    .handler(reading((records, input, library) => linkedPackage(records, input.package, library))),
  importLog: change('Import an attached log that waits for your consent', 'pkg-7', 'package')
    .input(PackageInput)
    .handler(async (call) => {
      const { engine } = call.context;
      const imported = await asJob(call, 'Importing', (progress) =>
        importWaiting(engine, call.input.package, progress),
      );
      engine.publish({ changed: 'sessions' });
      return imported;
    }),

  contributions: show(
    'List the contributions, failures included',
    'prj-1 --agent lab-1 --since 2030-01-01',
    'project',
    'id time author role outcome title',
  )
    .input(ContributionsInput)
    .handler(reading(listContributions)),
  integrations: show(
    'List the change sets with their outcome reports',
    'prj-1 --outcome not-reported',
    'project',
    'id created author results outcome reference',
  )
    .input(INPUTS.integrations)
    .handler(reading(listIntegrations)),
  events: show(
    'List the audit events',
    'prj-1 --outcome denied',
    'project',
    'seq time actor operation target outcome code request',
  )
    .input(INPUTS.events)
    .handler(reading(listEvents)),
  changes: show('List the public changes', 'prj-1 --id res-3', 'project', 'seq time actor action id request')
    .input(INPUTS.changes)
    .handler(reading(listChanges)),

  /** For a page, which gathers the parts into a download. */
  exportPart: procedure
    .input(INPUTS.project.extend({ format: Format, after: z.int().min(0).optional() }))
    .handler(reading(exportPart)),
  export: show('Write a project’s whole history to a file', 'prj-1 --out history.jsonl', 'project')
    .input(
      INPUTS.project.extend({
        out: z.string().min(1).describe('The file'),
        format: Format.optional().describe('The format (default: by the file’s name)'),
        overwrite: z.boolean().optional().describe('Replace the file if it exists'),
      }),
    )
    .handler(
      reading((records, { project, out, overwrite, ...input }) => {
        const format = input.format ?? Format.safeParse(out.split('.').at(-1)?.toLowerCase()).data;
        if (!format) throw new CutpointError('bad-input', `End ${out} in .jsonl or .csv, or name a format.`);
        let events = 0;
        // Every package has its own copy of the context, so a history can outgrow the longest string.
        const parts = function* (): Generator<string> {
          for (let after: number | null = 0; after !== null;) {
            const part = exportPart(records, { project, format, after });
            events = events + part.events;
            after = part.next;
            yield part.text;
          }
        };
        return { file: writeReportFile(out, parts(), { overwrite }), format, events };
      }),
    ),
  verify: show('Check that the public changes rebuild every record', '').handler(reading(verify)),
};

export const ledgerRoutes = { ledger: adminRouter };
