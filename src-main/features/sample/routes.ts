import { job, mutation } from '../../rpc/procedure';
import { runCheck } from '../authoring/run-check';
import { importSession } from '../workspaces/import/import-session';
import { openSession } from '../workspaces/open-session';
import { addSampleAudit } from './add-audit';
import { addSampleProject } from './add-project';
import { addSampleStudy } from './add-study';
import { addSample } from './sample';

export const sampleRoutes = {
  /** Imports the sample session and adds whichever of its task, suite, audit, study and project the library lacks. */
  open: mutation('sessions', 'tasks', 'results', 'audits', 'studies', 'ledger').handler(
    job('Building the sample', async (engine, _, progress) => {
      const opened = await addSample(engine.library, {
        importLog: async (log, project) => (await importSession(engine, log, { project, scripted: true }, progress)).id,
        replay: async (session, at) => (await openSession(engine, { session })).replay(at, { progress }),
        check: (task) => runCheck(engine, { task }, progress, 'checked'),
      });
      return {
        ...opened,
        ...(await addSampleAudit(engine, opened, progress)),
        ...(await addSampleStudy(engine, opened, progress)),
        ...(await addSampleProject(engine, opened, progress)),
      };
    }),
  ),
};
