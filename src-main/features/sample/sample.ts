// Builds the sample with the code that builds any other task, from a scripted recording and a written rubric.
import { NO_PROGRESS, type Progress } from '../../lib/progress';
import { toFolder } from '../../platform/folders/folder';
import { scanFolder } from '../../platform/folders/scan';
import type { Library } from '../../platform/library/library';
import type { Engine } from '../../rpc/engine';
import { createTaskCheckContext } from '../authoring/check/context';
import { scanPrivacy } from '../authoring/check/privacy';
import { draftInstruction } from '../authoring/draft-instruction';
import { runCheck } from '../authoring/run-check';
import { collectSessionEvidence } from '../authoring/session-evidence';
import { readProjectDefaults, saveProjectDefaults } from '../environments/project-defaults';
import type { Replay } from '../replay/replay';
import { findStoredProject } from '../replay/store/stored-project';
import { findSession } from '../sessions/store/store';
import { buildDelivery, cutTask } from '../tasks/cut';
import { createTask, listTasks } from '../tasks/store';
import type { Task } from '../tasks/task';
import { readInstructionFile, readRubricFile } from '../tasks/task-folder';
import { importSession } from '../workspaces/import/import-session';
import { openSession } from '../workspaces/open-session';
import { openSampleAudit } from './audit';
import { openSampleProject } from './ledger';
import { sampleFile, unpackRecording } from './recording';
import { openSampleStudy } from './study';
import { openSampleSuite, type SampleSuite } from './suite';

/** A fixed id, so that concurrent callers store one task, and later ones find it. */
const TASK = 't-5a3b1e0023';
const REQUEST = 23;
/** Request 24 corrects the recorded agent's fix, so the project before 25 has the right one. */
const REFERENCE = 25;
/** Not redacted, since that would change the sample's exact files and commits. */
const MADE_UP = ['/home/researcher-a'];

interface Sample extends SampleSuite {
  session: string;
  task: string;
  request: number;
  audit: string;
  study?: string;
  project: string;
}

/** Uses replay alone, so that the user's later decisions about the sample's session do not change the task. */
function buildSampleTask(id: string, replay: Replay): Omit<Task, 'id'> {
  const { session, project } = replay;
  const { format, nativeId, root } = session;
  const { request } = draftInstruction(session, REQUEST);
  const { text, provenance, parts } = cutTask({
    replay,
    request: REQUEST,
    instruction: { ...readInstructionFile(sampleFile('instruction.md')), request },
    decided: replay.at(REQUEST),
    decisions: [],
    origin: {
      session: { id, format, nativeId, root, scripted: true },
      project,
      ...collectSessionEvidence(session, REQUEST, { request }),
    },
  });
  const reference = buildDelivery(
    { ...(parts.workspace ?? toFolder()), git: replay.repositoryAt(replay.cutAt(REFERENCE)).git },
    [replay.at(REQUEST), replay.at(REFERENCE)],
    `The project before request ${REFERENCE}`,
    session.entries.filter((entry) => entry.request >= REQUEST && entry.request < REFERENCE),
  );
  return {
    text: {
      ...text,
      title: 'Fix the training script after the failed run',
      stages: ['code', 'execution'],
      limits: { minutes: 20 },
      rubric: readRubricFile(sampleFile('rubric.yaml')),
    },
    provenance: { ...provenance, reference: reference.record },
    parts: { ...parts, checks: toFolder(scanFolder(sampleFile('checks')).entries), reference: reference.files },
  };
}

async function findDismissals(task: Task): Promise<Task['provenance']['dismissed']> {
  const { exposures } = await scanPrivacy(createTaskCheckContext(task), NO_PROGRESS);
  const reason = 'The sample is scripted, and its people are made up.';
  return exposures.filter(({ value }) => MADE_UP.includes(value)).map(({ key }) => ({ key, reason }));
}

/** Its project needs only Python itself. Mining would otherwise install pytest, for which it needs a network. */
function saveMiningDefaults(library: Library, session: string): void {
  const folder = findStoredProject(library, session)?.folder;
  if (folder !== undefined && !readProjectDefaults(library, folder))
    saveProjectDefaults(library, folder, { setup: '', test: 'python3 -m unittest {files}' });
}

/** Adds whichever parts of the sample the library lacks. A task that the user has edited stays as it is. */
export async function openSample(engine: Engine, progress: Progress): Promise<Sample> {
  const { library } = engine;
  const task = listTasks(library).find(({ id }) => id === TASK);
  let session = task?.session;
  if (session === undefined || !findSession(library, session) || !findStoredProject(library, session)) {
    const { log, project } = await unpackRecording(library);
    session = (await importSession(engine, log, { project, scripted: true }, progress)).id;
  }
  saveMiningDefaults(library, session);
  if (!task) {
    const replay = await (await openSession(engine, { session })).replay(REQUEST, { progress });
    const finished = buildSampleTask(session, replay);
    finished.provenance.dismissed = await findDismissals({ id: TASK, ...finished });
    await createTask(library, finished, TASK);
    await runCheck(engine, { task: TASK }, progress, 'checked');
  }
  const opened = await openSampleSuite(library, TASK);
  const audit = await openSampleAudit(engine, session, progress);
  // A library whose sample task is an older one has no suite, and gets no study either.
  const study = opened.suite && openSampleStudy(library, TASK);
  progress.report('Adding the research project');
  const project = openSampleProject(library, opened.suite);
  return { session, task: TASK, request: REQUEST, ...opened, audit, study, project };
}
