import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { CutpointError } from '../../model/errors';
import { isWorkspacePath } from '../../model/paths';
import { type Entry, type Request, requestAt, type ToolUse } from '../../model/session';
import { Removing } from '../../model/upkeep';
import { removeScratch, requireFolder } from '../../platform/disk';
import { keepProject, keptProject } from '../../replay/kept-project';
import { defaultLogFolders } from '../../sessions/discovery';
import { searchSessions } from '../../sessions/search';
import { deleteSession, getSession, listSessions } from '../../sessions/store';
import { importPaths } from './import-paths';
import { notProjectFolders, SessionInput } from './open-session';
import { pack, PackOrder } from './pack';
import { asJob, changing, procedure } from '../procedure';
import { removeItem } from '../upkeep/removing';

export type RequestRow = Pick<Request, 'n' | 'text' | 'time' | 'midTurn' | 'abandoned' | 'inherited'> & {
  images: number;
};

/** A row of the transcript. A tool's input and output are fetched when it is opened. */
export type TranscriptRow = Omit<Entry, 'tool'> & { tool?: Pick<ToolUse, 'name' | 'status' | 'paths'> };

function requestRow({ n, text, time, midTurn, abandoned, inherited, images }: Request): RequestRow {
  return { n, text, time: Math.floor(time), midTurn, abandoned, inherited, images: images.length };
}

function transcriptRow({ key, kind, request, time, text, agent, tool }: Entry): TranscriptRow {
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

const Id = z.object({ id: z.string() });
const ImportOptions = z.object({ project: z.string().optional(), nativeId: z.string().optional() });

export const sessions = {
  list: procedure.handler(({ context }) => listSessions(context.engine.library)),

  /** The logs in the agents' own folders that are not in the library yet, newest first. */
  found: procedure.handler(({ context: { engine } }) => {
    const imported = new Set(listSessions(engine.library).map(({ format, nativeId }) => `${format} ${nativeId}`));
    const folders = defaultLogFolders();
    const found = engine.finder.find(folders);
    const fresh = found.sessions.filter(({ format, nativeId }) => !imported.has(`${format} ${nativeId}`));
    return { folders, sessions: fresh.sort((a, b) => b.modified - a.modified), passedOver: found.passedOver };
  }),

  import: changing('sessions')
    .input(ImportOptions.extend({ paths: z.array(z.string()).min(1) }))
    .handler((call) =>
      asJob(call, 'Importing', (progress) => importPaths(call.context.engine, call.input.paths, call.input, progress)),
    ),

  /** For a browser, which knows the bytes of a dropped file but not its place. `path` is relative to the drop. */
  upload: changing('sessions')
    .input(ImportOptions.extend({ files: z.array(z.object({ path: z.string(), file: z.instanceof(Blob) })).min(1) }))
    .handler(async (call) => {
      const { files } = call.input;
      const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cutpoint-drop-')));
      try {
        for (const { path: name, file } of files) {
          if (!isWorkspacePath(name)) throw new CutpointError('bad-input', `${name} is not a path inside the drop.`);
          fs.mkdirSync(path.dirname(path.join(scratch, name)), { recursive: true });
          await fs.promises.writeFile(path.join(scratch, name), file.stream());
        }
        const tops = [...new Set(files.map(({ path: name }) => path.join(scratch, name.split('/')[0] ?? '')))];
        return await asJob(call, 'Importing', (progress) =>
          importPaths(call.context.engine, tops, call.input, progress),
        );
      } catch (error) {
        if (error instanceof CutpointError) error.message = error.message.replaceAll(scratch + path.sep, '');
        throw error;
      } finally {
        removeScratch(scratch);
      }
    }),

  /** Writes sessions and all their evidence into one file, which `import` reads in another library. */
  pack: changing('sessions')
    .input(PackOrder)
    .handler((call) => asJob(call, 'Packing', (progress) => pack(call.context.engine, call.input, progress))),

  search: procedure
    .input(z.object({ query: z.string(), limit: z.int().positive().default(50) }))
    .handler(({ context, input }) => searchSessions(context.engine.library, input.query, input.limit)),

  /** `project` is the folder whose copy replay uses; without one, replay has the log alone. */
  get: procedure.input(Id).handler(({ context: { engine }, input: { id } }) => ({
    ...getSession(engine.library, id),
    project: keptProject(engine.library, id)?.folder,
  })),

  requests: procedure.input(SessionInput).handler(async (call) => {
    const { engine, report } = call.context;
    const progress = report && { report, signal: call.signal ?? new AbortController().signal };
    const { session } = await engine.sessions.open(call.input, progress);
    return { requests: session.requests.map(requestRow), notices: session.notices };
  }),

  /** With `at`, only that request and what followed it. */
  transcript: procedure.input(SessionInput.extend({ at: z.int().optional() })).handler(async ({ context, input }) => {
    const { session } = await context.engine.sessions.open(input);
    const only = input.at === undefined ? undefined : requestAt(session, input.at).n;
    return session.entries.filter(({ request }) => only === undefined || request === only).map(transcriptRow);
  }),

  toolUse: procedure
    .input(SessionInput.extend({ key: z.string() }))
    .handler(async ({ context, input }): Promise<ToolUse> => {
      const { session } = await context.engine.sessions.open(input);
      const tool = session.entries.find(({ key }) => key === input.key)?.tool;
      if (!tool) throw new CutpointError('not-found', `The session has no tool call ${input.key}.`);
      const { name, status, paths, command, output } = tool;
      return { name, status, paths, command, input: tool.input, output };
    }),

  /** The images pasted into a request, as data URLs. */
  images: procedure.input(SessionInput.extend({ at: z.int() })).handler(async ({ context, input }) => {
    const { session } = await context.engine.sessions.open(input);
    return requestAt(session, input.at).images.map(({ mediaType, base64 }) => `data:${mediaType};base64,${base64}`);
  }),

  /** Says where the project lies today, and keeps a new copy of it. Returns remarks on that copy. */
  setProject: changing('sessions')
    .input(Id.extend({ project: z.string() }))
    .handler((call) =>
      asJob(call, 'Copying the project', async (progress) => {
        const { engine } = call.context;
        const { id } = getSession(engine.library, call.input.id);
        const project = requireFolder(call.input.project, 'The project folder');
        const { session } = await engine.sessions.open({ session: id });
        return keepProject(engine.library, id, session, {
          project,
          grown: false,
          except: notProjectFolders(engine),
          progress,
        });
      }),
    ),

  remove: changing('sessions')
    .input(Id.extend(Removing.shape))
    .handler((call) => {
      const { library } = call.context.engine;
      const { id, title } = getSession(library, call.input.id);
      return removeItem(call, { kind: 'session', id, title }, () => deleteSession(library, id));
    }),
};
