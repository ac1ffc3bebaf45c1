import { openSample } from '../sample/sample';
import { addSampleAudit } from './audit/sample';
import { check } from './authoring/checking';
import { addSampleStudy } from './effects/sample';
import { importSession } from './sessions/importing';
import { addSampleProject } from './ledger/sample';
import { asJob, changing } from './procedure';

export const sample = {
  /** Imports the sample session and adds whichever of its task, suite, audit, study and project the library lacks. */
  open: changing('sessions', 'tasks', 'results', 'audits', 'studies', 'ledger').handler((call) =>
    asJob(call, 'Building the sample', async (progress) => {
      const { engine } = call.context;
      const opened = await openSample(engine.library, {
        importLog: async (log, project) => (await importSession(engine, log, { project, scripted: true }, progress)).id,
        replay: async (session, at) => (await engine.sessions.open({ session })).replay(at, { progress }),
        check: (task) => check(engine, { task }, progress, 'checked'),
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
