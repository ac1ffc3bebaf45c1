// Where mining stands: the tasks that a selection of units has given, and why the others gave none.
import type { Library } from '../../platform/library/library';
import { readLibraryTaskStatus } from '../tasks/status';
import { listTasks } from '../tasks/store';
import type { SelectedUnit } from './select-units';
import type { MiningReport } from './shared/mining';
import { type RejectionKind, REJECTIONS } from './shared/rejections';
import { listUnitRows, unitKey } from './store';

export function buildReport(library: Library, units: SelectedUnit[], suite: string | undefined): MiningReport {
  const rows = listUnitRows(library);
  const titles = new Map(listTasks(library).map(({ id, title }) => [id, title]));
  const report: MiningReport = { suite: suite ?? null, tasks: [], rejected: [], untried: 0, warnings: [] };
  for (const { session, request, title, ruledOut } of units) {
    const row = rows.get(unitKey({ session, request }));
    const id = row?.task ?? undefined;
    const own = id === undefined ? undefined : titles.get(id);
    const reject = (kind: RejectionKind, detail: string): void => {
      const reason = `${REJECTIONS[kind].label}. ${detail}`.trimEnd();
      report.rejected.push({ session, request, title: own ?? title, kind, reason, task: own === undefined ? own : id });
    };
    if (row?.rejection) reject(row.rejection, row.detail);
    else if (id !== undefined && own === undefined) reject('reviewed', 'Its task was removed.');
    else if (id !== undefined && own !== undefined)
      report.tasks.push({ id, session, request, title: own, status: readLibraryTaskStatus(library, id) });
    else if (ruledOut) reject(ruledOut.kind, ruledOut.message);
    else report.untried++;
  }
  return report;
}
