import { z } from 'zod';
import { notFound } from '../../lib/errors';
import { requireFolder } from '../../lib/node/disk';
import { NO_PROGRESS } from '../../lib/progress';
import { IdInput, job, mutation, procedure } from '../../rpc/procedure';
import { findStoredProject, storeProject } from '../replay/store/stored-project';
import { defaultLogFolders } from '../sessions/discovery/session-finder';
import { type Request, requestAt, type ToolUse, type TranscriptEntry } from '../sessions/shared/session';
import { getSession, listSessions } from '../sessions/store/store';
import { importPaths, importUpload } from './import/import-paths';
import { PackInput, packSessions } from './import/session-pack';
import { sessionFinder } from './import/store';
import { nonProjectFolders, openSession, SessionInput } from './open-session';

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

const ImportOptions = z.object({ project: z.string().optional(), nativeId: z.string().optional() });

/** The `sessions.*` routes that need a session's project or its parsed log. */
export const openSessionRoutes = {
  /** The logs in the agents' own folders that are not in the library yet, newest first. */
  found: procedure.handler(({ context: { engine } }) => {
    const imported = new Set(listSessions(engine.library).map(({ format, nativeId }) => `${format} ${nativeId}`));
    const folders = defaultLogFolders();
    const found = sessionFinder(engine).find(folders);
    const fresh = found.sessions.filter(({ format, nativeId }) => !imported.has(`${format} ${nativeId}`));
    return { folders, sessions: fresh.sort((a, b) => b.modified - a.modified), passedOver: found.passedOver };
  }),

  import: mutation('sessions')
    .input(ImportOptions.extend({ paths: z.array(z.string()).min(1) }))
    .handler(job('Importing', importPaths)),

  /** `import` for a browser, which sends the files' bytes. */
  upload: mutation('sessions')
    .input(ImportOptions.extend({ files: z.array(z.object({ path: z.string(), file: z.instanceof(Blob) })).min(1) }))
    .handler(job('Importing', importUpload)),

  /** Writes sessions and all their evidence into one file, which `import` reads in another library. */
  pack: mutation('sessions').input(PackInput).handler(job('Packing', packSessions)),

  /** `project` is the folder whose copy replay uses; without one, replay has the log alone. */
  get: procedure.input(IdInput).handler(({ context: { engine }, input: { id } }) => ({
    ...getSession(engine.library, id),
    project: findStoredProject(engine.library, id)?.folder,
  })),

  requests: procedure.input(SessionInput).handler(async (call) => {
    const { engine, report } = call.context;
    const progress = report && { report, signal: call.signal ?? NO_PROGRESS.signal };
    const { session } = await openSession(engine, call.input, progress);
    return { requests: session.requests.map(toRequestRow), notices: session.notices };
  }),

  /** With `at`, only that request and what followed it. */
  transcript: procedure.input(SessionInput.extend({ at: z.int().optional() })).handler(async ({ context, input }) => {
    const { session } = await openSession(context.engine, input);
    const only = input.at === undefined ? undefined : requestAt(session, input.at).n;
    return session.entries.filter(({ request }) => only === undefined || request === only).map(toTranscriptRow);
  }),

  toolUse: procedure
    .input(SessionInput.extend({ key: z.string() }))
    .handler(async ({ context, input }): Promise<ToolUse> => {
      const { session } = await openSession(context.engine, input);
      const tool = session.entries.find(({ key }) => key === input.key)?.tool;
      if (!tool) throw notFound(`The session has no tool call ${input.key}.`);
      const { name, status, paths, command, output } = tool;
      return { name, status, paths, command, input: tool.input, output };
    }),

  /** The images pasted into a request, as data URLs. */
  images: procedure.input(SessionInput.extend({ at: z.int() })).handler(async ({ context, input }) => {
    const { session } = await openSession(context.engine, input);
    return requestAt(session, input.at).images.map(({ mediaType, base64 }) => `data:${mediaType};base64,${base64}`);
  }),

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
