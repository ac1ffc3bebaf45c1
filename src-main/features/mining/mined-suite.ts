// The suite that a mining run fills, and the storing of each task in it.
import { inTransaction, type Library } from '../../platform/library/library';
import type { Engine } from '../../rpc/engine';
import { saveCalibration } from '../authoring/calibration/store';
import { mergeAccess } from '../rollouts/run-plan';
import { SuiteAccess } from '../rollouts/shared/suite';
import { createSuite, findSuite, getSuite, pinTask, setSuiteAccess } from '../rollouts/suite-store';
import { saveStatus } from '../tasks/status';
import { createTask, hashTask, listTasks, replaceDraft, sealTask } from '../tasks/store';
import { nameProjects } from './find-sessions';
import type { MinedTask } from './mine-unit';
import { buildReport } from './report';
import type { MiningInput, Selection } from './select-units';
import { addMinedSessions, listMinedSessions, saveUnitRow, type UnitRow } from './store';

function nameSuite(engine: Engine, { sessions }: Selection): string {
  const [only, ...others] = new Set(nameProjects(engine, sessions).values());
  return only && others.length === 0 ? `Mined from ${only}` : 'Mined tasks';
}

/** Returns its id. It also gets the tasks that other runs made of these sessions. */
export function openMinedSuite(engine: Engine, selection: Selection, input: MiningInput): string {
  const { library } = engine;
  const name = input.suite ?? nameSuite(engine, selection);
  return inTransaction(library, () => {
    const suite = findSuite(library, name) ?? createSuite(library, name, []);
    // A task of a session that was mined for this suite before, and that is not in it now, was taken out on purpose.
    const seen = new Set(listMinedSessions(library, suite.id));
    const newcomers = selection.units.filter(({ session }) => !seen.has(session));
    for (const { id } of buildReport(library, newcomers, suite.id).tasks) {
      if (suite.tasks.some(({ task }) => task === id)) continue;
      pinTask(library, suite.id, { task: id, version: sealTask(library, id) });
    }
    addMinedSessions(
      library,
      suite.id,
      selection.sessions.map(({ id }) => id),
    );
    setSuiteAccess(library, suite.id, mergeAccess(suite.access, SuiteAccess.parse(input)));
    return suite.id;
  });
}

export async function storeMinedTask(
  library: Library,
  { task: { id, ...task }, calibration }: MinedTask,
  suite: string,
  row: Omit<UnitRow, 'task' | 'rejection' | 'detail'>,
): Promise<void> {
  // A run that was killed may have stored the task, and nothing else of it.
  if (listTasks(library).some((known) => known.id === id)) await replaceDraft(library, id, task);
  else await createTask(library, task, id);
  inTransaction(library, () => {
    const stamped = { task: id, stamp: hashTask(library, id) };
    saveCalibration(library, stamped, { ...calibration, time: Date.now(), sandboxed: true });
    if (task.provenance.mined?.openProblems === 0) saveStatus(library, stamped, 'checked');
    pinTask(library, getSuite(library, suite).id, { task: id, version: sealTask(library, id) });
    saveUnitRow(library, { ...row, task: id, rejection: null, detail: '' });
  });
}
