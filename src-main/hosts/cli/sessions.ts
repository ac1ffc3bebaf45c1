import type { Command } from 'commander';
import { describeNotice, type PassedOver, summarizeNotices, summarizePassedOver } from '../../model/session';
import { byteSize, count, listSome, oneLine } from '../../model/words';
import {
  type AllowOptions,
  define,
  filled,
  repeated,
  sessionOf,
  type SessionOptions,
  takesAllowance,
  takesProject,
  takesSession,
  wholeNumber,
} from './options';
import { perform } from './perform';
import { indent, table, when } from './terminal';
import { removalAnswer, type RemoveOptions, takesForever } from './upkeep/removing';

const passedOverWarnings = (logs: PassedOver[]): string[] =>
  summarizePassedOver(logs).map(
    ({ paths, reason }) => `${listSome(paths, 3)} ${paths.length === 1 ? 'was' : 'were each'} passed over: ${reason}`,
  );

export function addSessionCommands(program: Command): void {
  program.commandsGroup('Sessions:');

  takesProject(
    define(program, 'import', 'Copy sessions and their projects into the library', 'import ~/.claude/projects'),
  )
    .argument('<path...>', "logs, folders of logs, repositories with Entire's checkpoints, or packs", repeated)
    .option('--session <id>', "only the session with this id of the agent's", filled)
    .action(
      perform(async ({ api }, paths: string[], { project, session }: SessionOptions) => {
        const { sessions, passedOver } = await api.sessions.import({ paths, project, nativeId: session });
        const summaries = summarizeNotices(sessions).map(({ text, sessions: [first, ...more], actionable }) => ({
          actionable,
          line: `${more.length === 0 ? first?.id : count(more.length + 1, 'session')}: ${text}`,
        }));
        const linesFor = (wanted: boolean): string[] =>
          summaries.flatMap(({ line, actionable }) => (actionable === wanted ? line : []));
        return {
          json: sessions,
          lines: table(sessions.map((s) => [s.id, s.status, s.format, count(s.requests, 'request'), oneLine(s.title)])),
          warnings: [...linesFor(true), ...passedOverWarnings(passedOver)],
          notes: [
            ...linesFor(false),
            ...(sessions.length > 1 ? [`Imported ${count(sessions.length, 'session')}.`] : []),
          ],
        };
      }),
    );

  const packing = 'Put sessions and their evidence into one file, for `import` on another machine';
  takesAllowance(takesProject(define(program, 'pack', packing, 'pack s-1a2b3c4d5e --out gpu-box.cutpack')))
    .argument('<session...>', "library ids, or logs' paths", repeated)
    .requiredOption('--out <file>', 'a new file', filled)
    .option('--session <id>', "the agent's id for the session, where a database holds several", filled)
    .option('--alone', 'leave out the other sessions on the same project, which replay uses as evidence')
    .action(
      perform(
        async (
          { api },
          sessions: string[],
          options: SessionOptions & AllowOptions & { out: string; alone?: boolean },
        ) => {
          const { session: nativeId, allowSecret: allowSecrets, ...rest } = options;
          const packed = await api.sessions.pack({ sessions, nativeId, allowSecrets, ...rest });
          const rows = packed.sessions.map(({ id, requests, title, named }) => [
            ...[id, count(requests, 'request')],
            `${named ? '' : '(as evidence) '}${oneLine(title)}`,
          ]);
          const lines = [...table(rows), `Wrote ${packed.out}: ${byteSize(packed.bytes)}.`];
          const notes = ['A pack holds whole logs, project files and git history.'];
          return { json: packed, lines, warnings: packed.warnings, notes };
        },
      ),
    );

  define(program, 'sessions', "List the library's sessions", 'sessions --found')
    .option('--found', "list the logs in the agents' own folders that are not imported yet")
    .action(
      perform(async ({ api }, options: { found?: boolean }) => {
        if (options.found) {
          const { folders, sessions, passedOver } = await api.sessions.found();
          return {
            json: sessions,
            lines: table(sessions.map((s) => [when(s.modified), s.format, s.root, oneLine(s.title, 50), s.log])),
            warnings: passedOverWarnings(passedOver),
            notes: sessions.length > 0 ? [] : [`No new log was found in ${folders.join(', ')}.`],
          };
        }
        const sessions = await api.sessions.list();
        const rows = sessions.map(({ id, lastTime, format, requests, root, title, scripted }) => [
          ...[id, when(lastTime), format, count(requests, 'request'), root],
          `${scripted ? '(scripted) ' : ''}${oneLine(title)}`,
        ]);
        const empty = 'The library has no sessions. Try `cutpoint sessions --found` or `cutpoint sample`.';
        return { json: sessions, lines: table(rows), notes: rows.length > 0 ? [] : [empty] };
      }),
    );

  define(program, 'search', "Search the requests, replies, commands and paths of the library's sessions", 'search seed')
    .argument('<words...>', 'each must start a word of the passage; "quoted words" must stand together')
    .option('--limit <n>', 'at most this many passages', wholeNumber, 50)
    .action(
      perform(async ({ api }, words: string[], { limit }: { limit: number }) => {
        const hits = await api.sessions.search({ query: words.join(' '), limit });
        return {
          json: hits,
          lines: table(hits.map((hit) => [hit.session, `request ${hit.request}`, hit.kind, hit.excerpt])),
          notes: hits.length > 0 ? [] : ['Nothing was found.'],
        };
      }),
    );

  takesSession(define(program, 'requests', 'List what the person asked', 'requests session.jsonl')).action(
    perform(async ({ api }, session: string, options: SessionOptions) => {
      const { requests, notices } = await api.sessions.requests(sessionOf(session, options));
      const rows = requests.map(({ n, time, text, midTurn, abandoned, inherited, images }) => {
        const marks = [midTurn && 'mid-turn', abandoned && 'abandoned', inherited && 'inherited'];
        const prefix = [...marks, images > 0 && count(images, 'image')].map((mark) => (mark ? `(${mark}) ` : ''));
        return [n, when(time), prefix.join('') + oneLine(text, 100)];
      });
      return { json: requests, lines: table(rows), warnings: notices.map(describeNotice) };
    }),
  );

  addOneSessionCommands(define(program, 'session', 'Read or change one session', 'session show s-1a2b3c4d5e'));
}

function addOneSessionCommands(group: Command): void {
  define(group, 'show', 'Say where a session came from, and what was not understood', 'session show s-1a2b3c4d5e')
    .argument('<id>', 'a library id')
    .action(
      perform(async ({ api }, id: string) => {
        const session = await api.sessions.get({ id });
        const lines = table([
          ['Title', `${session.scripted ? '(scripted) ' : ''}${session.title}`],
          ['Format', session.format],
          ['Requests', session.requests],
          ['Log', session.log],
          ['Recorded in', session.root],
          ['Project', session.project ?? 'none, so replay has the log alone'],
        ]);
        return { json: session, lines, warnings: session.notices.map(describeNotice) };
      }),
    );

  takesSession(define(group, 'transcript', 'Print the conversation', 'session transcript s-1a2b3c4d5e --at 3'))
    .option('--at <n>', 'only request n and what followed it', wholeNumber)
    .action(
      perform(async ({ api }, session: string, { at, ...options }: SessionOptions & { at?: number }) => {
        const rows = await api.sessions.transcript({ ...sessionOf(session, options), at });
        const lines = rows.map(({ kind, request, key, text, agent, tool }) => {
          const who = agent ? `sub-agent ${agent}: ` : '';
          if (tool) return `${who}${tool.name}, ${tool.status} [${key}] ${oneLine(text, 120)}`;
          return `${kind === 'request' ? `\nRequest ${request}` : who + kind}\n${indent(text)}`;
        });
        return { json: rows, lines };
      }),
    );

  takesSession(define(group, 'tool', "Print a tool call's input and output", 'session tool s-1a2b3c4d5e KEY'))
    .argument('<key>', 'as the transcript gives it, in brackets')
    .action(
      perform(async ({ api }, session: string, key: string, options: SessionOptions) => {
        const tool = await api.sessions.toolUse({ ...sessionOf(session, options), key });
        return {
          json: tool,
          lines: [`${tool.name}, ${tool.status}`, indent(tool.input), 'Output', indent(tool.output)],
        };
      }),
    );

  takesSession(define(group, 'images', "Print a request's images as data URLs", 'session images s-1a2b3c4d5e --at 3'))
    .requiredOption('--at <n>', 'the request', wholeNumber)
    .action(
      perform(async ({ api }, session: string, options: SessionOptions & { at: number }) => {
        const images = await api.sessions.images({ ...sessionOf(session, options), at: options.at });
        return { json: images, lines: images };
      }),
    );

  define(group, 'project', 'Say where the project lies today, and copy it anew', 'session project s-1a2b3c4d5e ~/svm')
    .argument('<id>', 'a library id')
    .argument('<dir>', 'the project folder', filled)
    .action(
      perform(async ({ api }, id: string, folder: string) => {
        const warnings = await api.sessions.setProject({ id, project: folder });
        const { project } = await api.sessions.get({ id });
        return { json: { id, project }, lines: [`${id} now replays from ${project}.`], warnings };
      }),
    );

  const removing = 'Move a session to the trash, or with --forever erase its text. Its log and tasks stay';
  takesForever(define(group, 'remove', removing, 'session remove s-1a2b3c4d5e --forever'))
    .argument('<id>', 'a library id')
    .action(
      perform(async ({ api }, id: string, { forever }: RemoveOptions) =>
        removalAnswer(await api.sessions.remove({ id, forever })),
      ),
    );
}
