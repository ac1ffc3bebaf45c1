// Loads the runs that a caller names, masks their secrets, and builds the report.
import { z } from 'zod';
import { badInput, notFound } from '../../lib/errors';
import { readTextFile } from '../../lib/node/disk';
import type { Engine } from '../../rpc/engine';
import { listSuites } from '../rollouts/suite-store';
import { buildReport } from './build';
import { withoutItemText } from './hide-items';
import { listSuiteSecrets, maskRuns } from './mask-runs';
import type { RunSet } from './runs';
import type { Report } from './shared/report';
import { loadSuiteRuns } from './suite-runs';
import { parseVerdictTable } from './verdict-table';

export const ReportInput = z.object({
  /** An id or a name. With neither this nor `verdicts`, the newest suite that has rollouts. */
  suite: z.string().min(1).optional(),
  /** The path of a verdict table. */
  verdicts: z.string().min(1).optional(),
  /** Two setups to compare, in place of the usual pairs. */
  compare: z.tuple([z.string(), z.string()]).optional(),
  /** Leaves out the items' text, ids and evidence. */
  hideItems: z.boolean().optional(),
  seed: z.int32().optional(),
});
export type ReportInput = z.infer<typeof ReportInput>;

function loadRuns(engine: Engine, { suite, verdicts }: ReportInput): RunSet {
  if (verdicts !== undefined) {
    if (suite !== undefined) throw badInput('Give a suite or a verdict table, not both.');
    return parseVerdictTable(readTextFile(verdicts, 'The verdict table'), verdicts);
  }
  if (suite !== undefined) return loadSuiteRuns(engine.library, suite);
  const library = engine.existingLibrary;
  const newest = library && listSuites(library).find(({ rollouts }) => Object.values(rollouts).some(Boolean));
  if (library && newest) return loadSuiteRuns(library, newest.id);
  throw notFound('The library has no rollouts to report on. `cutpoint run` makes some, and --verdicts scores a table.');
}

/** Also returns the runs as the report shows them, which some export formats need. */
export async function loadReport(engine: Engine, input: ReportInput, forFile = false): Promise<[Report, RunSet]> {
  const found = loadRuns(engine, input);
  const known = found.suite === undefined ? [] : await listSuiteSecrets(engine.library, found.suite, forFile);
  const runs = await maskRuns(found, known);
  const shown = input.hideItems ? withoutItemText(runs) : runs;
  return [buildReport(shown, input), shown];
}
