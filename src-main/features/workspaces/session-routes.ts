// The `sessions.*` routes that import, pack or read a session. They need its project or its parsed log.
import { z } from 'zod';
import { notFound } from '../../lib/errors';
import { requireFolder } from '../../lib/node/disk';
import { NO_PROGRESS } from '../../lib/progress';
import { IdInput, job, mutation, procedure } from '../../rpc/procedure';
import { findStoredProject, storeProject } from '../replay/store/stored-project';
import { defaultLogFolders } from '../sessions/discovery/session-finder';
import { upgradeSessions } from '../sessions/routes';
import { type Request, requestAt, sessionKey, type ToolUse, type TranscriptEntry } from '../sessions/shared/session';
import { getSession, listSessions } from '../sessions/store/store';
import { upgradeSession } from '../sessions/store/upgrade';
import { importPaths, importUpload } from './import/import-paths';
import { keepOriginals } from './import/keep-originals';
import { PackInput, packSessions } from './import/session-pack';
import { sessionFinder } from './import/store';
import { nonProjectFolders, openSession, type OpenSession, SessionInput, withSession } from './open-session';
import { findProjectRoots } from './projects';

export type RequestRow = Pick<Request, 'n' | 'text' | 'time' | 'midTurn' | 'abandoned' | 'inherited'> & {
  images: number;
};

/** A row of the transcript. A tool's input and output are fetched when it is opened. */
export type TranscriptRow = Omit<TranscriptEntry, 'tool'> & { tool?: Pick<ToolUse, 'name' | 'status' | 'paths'> };

function toRequestRow({ n, text, time, midTurn, abandoned, inherited, images }: Request): RequestRow {
  return { n, text, time: Math.floor(time), midTurn, abandoned, inherited, images: images.length };
}

function toTranscriptRow({ key, kind, request, time, text, agent, tool }: TranscriptEntry): TranscriptRow {
  return {
    key,
    kind,
    request,
    time,
    text,
    agent,
    tool: tool && { name: tool.name, status: tool.status, paths: tool.paths },
  };
}

function listTranscriptRows({ session }: OpenSession, { at }: SessionInput & { at?: number }): TranscriptRow[] {
  const only = at === undefined ? undefined : requestAt(session, at).n;
  return session.entries.filter(({ request }) => only === undefined || request === only).map(toTranscriptRow);
}

function getToolUse({ session }: OpenSession, { key }: SessionInput & { key: string }): ToolUse {
  const tool = session.entries.find((entry) => entry.key === key)?.tool;
  if (!tool) throw notFound(`The session has no tool call ${key}.`);
  const { name, status, paths, command, input, output } = tool;
  return { name, status, paths, command, input, output };
}

const listImageUrls = ({ session }: OpenSession, { at }: SessionInput & { at: number }): string[] =>
  requestAt(session, at).images.map(({ mediaType, base64 }) => `data:${mediaType};base64,${base64}`);

const ImportOptions = z.object({ project: z.string().optional(), nativeId: z.string().optional() });

export const openSessionRoutes = {
  list: procedure.handler(async (call) => findProjectRoots(call.context.engine, await upgradeSessions(call))),

  /** The logs in the agents' own folders that are not in the library yet, newest first. */
  found: procedure.handler(({ context: { engine } }) => {
    const imported = new Set(listSessions(engine.library).map(sessionKey));
    const folders = defaultLogFolders();
    const found = sessionFinder(engine).find(folders);
    const fresh = found.sessions.filter((session) => !imported.has(sessionKey(session)));
    return { folders, sessions: fresh.sort((a, b) => b.modified - a.modified), passedOver: found.passedOver };
  }),

  import: mutation('sessions')
    .input(ImportOptions.extend({ paths: z.array(z.string()).min(1) }))
    .handler(job('Importing', keepOriginals(importPaths))),

  /** `import` for a browser, which sends the files' bytes. */
  upload: mutation('sessions')
    .input(ImportOptions.extend({ files: z.array(z.object({ path: z.string(), file: z.instanceof(Blob) })).min(1) }))
    .handler(job('Importing', keepOriginals(importUpload, { isUpload: true }))),

  /** Writes sessions and all their evidence into one file, which `import` reads in another library. */
  pack: mutation('sessions').input(PackInput).handler(job('Packing', packSessions)),

  /** `project` is the folder whose copy replay uses; without one, replay has the log alone. */
  get: procedure.input(IdInput).handler(async ({ context: { engine }, input: { id } }) => ({
    ...((await upgradeSession(engine.library, id))?.summary ?? getSession(engine.library, id)),
    project: findStoredProject(engine.library, id)?.folder,
  })),

  requests: procedure.input(SessionInput).handler(async (call) => {
    const { engine, report } = call.context;
    const progress = report && { report, signal: call.signal ?? NO_PROGRESS.signal };
    const { session } = await openSession(engine, call.input, progress);
    return { requests: session.requests.map(toRequestRow), notices: session.notices };
  }),

  /** With `at`, only that request and what followed it. */
  transcript: procedure.input(SessionInput.extend({ at: z.int().optional() })).handler(withSession(listTranscriptRows)),

  toolUse: procedure.input(SessionInput.extend({ key: z.string() })).handler(withSession(getToolUse)),

  /** The images pasted into a request, as data URLs. */
  images: procedure.input(SessionInput.extend({ at: z.int() })).handler(withSession(listImageUrls)),

  /** Says where the project lies today, and keeps a new copy of it. Returns remarks on that copy. */
  setProject: mutation('sessions')
    .input(IdInput.extend({ project: z.string() }))
    .handler(
      job('Copying the project', async (engine, input, progress) => {
        const { id } = getSession(engine.library, input.id);
        const project = requireFolder(input.project, 'The project folder');
        const { session } = await openSession(engine, { session: id });
        const except = nonProjectFolders(engine);
        return storeProject(engine.library, id, session, { project, grown: false, except, progress });
      }),
    ),
};
