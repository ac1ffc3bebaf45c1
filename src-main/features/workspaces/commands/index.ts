// The commands that import, list, search and read sessions.
import { command } from '../../../cli/command';
import { ALLOW_SECRETS, FOREVER, LIBRARY_ID, OUT_FILE, removalOutput } from '../../../cli/common';
import { anyText, argument, option, wholeNumber } from '../../../cli/params';
import { indent, localTime, table } from '../../../cli/terminal';
import { count, formatBytes, listSome, oneLine } from '../../../lib/words';
import { describeNotice, groupSkippedLogs, type SkippedLog, summarizeNotices } from '../../sessions/shared/session';
import { NATIVE_ID, PROJECT_DIR, SESSION_PARAMS } from './params';

const SESSION = 's-1a2b3c4d5e';

const passedOverWarnings = (logs: SkippedLog[]): string[] =>
  groupSkippedLogs(logs).map(
    ({ paths, reason }) => `${listSome(paths, 3)} ${paths.length === 1 ? 'was' : 'were each'} passed over: ${reason}`,
  );

const importLogs = command('import ~/.claude/projects', 'Copy sessions and their projects into the library')
  .calls('sessions.import', {
    paths: argument('<path...>', "logs, folders of logs, projects, repositories with Entire's checkpoints, or packs"),
    project: PROJECT_DIR,
    nativeId: option('--session <id>', "only the session with this id of the agent's"),
  })
  .prints(({ sessions, passedOver }) => {
    const warnings: string[] = [];
    const notes: string[] = [];
    for (const { text, actionable, sessions: affected } of summarizeNotices(sessions)) {
      const label = affected.length > 1 ? count(affected.length, 'session') : affected[0]?.id;
      (actionable ? warnings : notes).push(`${label}: ${text}`);
    }
    if (sessions.length > 1) notes.push(`Imported ${count(sessions.length, 'session')}.`);
    const rows = sessions.map((s) => [s.id, s.status, s.format, count(s.requests, 'request'), oneLine(s.title)]);
    return { json: sessions, lines: table(rows), warnings: [...warnings, ...passedOverWarnings(passedOver)], notes };
  });

const pack = command(
  `pack ${SESSION} --out gpu-box.cutpack`,
  'Put sessions and their evidence into one file, for `import` on another machine',
)
  .calls('sessions.pack', {
    sessions: argument('<session...>', "library ids, or logs' paths"),
    project: PROJECT_DIR,
    allowSecrets: ALLOW_SECRETS,
    out: OUT_FILE,
    nativeId: NATIVE_ID,
    alone: option('--alone', 'leave out the other sessions on the same project, which replay uses as evidence'),
  })
  .prints(({ sessions, out, bytes, warnings }) => {
    const rows = sessions.map(({ id, requests, title, named }) => [
      id,
      count(requests, 'request'),
      `${named ? '' : '(as evidence) '}${oneLine(title)}`,
    ]);
    const notes = ['A pack holds whole logs, project files and git history.'];
    return { lines: [...table(rows), `Wrote ${out}: ${formatBytes(bytes)}.`], warnings, notes };
  });

const list = command('sessions --found', "List the library's sessions")
  .takes({ found: option('--found', "list the logs in the agents' own folders that are not imported yet") })
  .runs(['sessions.found', 'sessions.list'], async ({ api }, { found }) => {
    if (found) {
      const { folders, sessions, passedOver } = await api.sessions.found();
      return {
        json: sessions,
        lines: table(sessions.map((s) => [localTime(s.modified), s.format, s.root, oneLine(s.title, 50), s.log])),
        warnings: passedOverWarnings(passedOver),
        ifEmpty: `No new log was found in ${folders.join(', ')}.`,
      };
    }
    const sessions = await api.sessions.list();
    const rows = sessions.map(({ id, lastTime, format, requests, root, title, scripted }) => {
      const label = `${scripted ? '(scripted) ' : ''}${oneLine(title)}`;
      return [id, localTime(lastTime), format, count(requests, 'request'), root, label];
    });
    const ifEmpty = 'The library has no sessions. Try `cutpoint sessions --found` or `cutpoint sample`.';
    return { json: sessions, lines: table(rows), ifEmpty };
  });

const search = command('search seed', "Search the requests, replies, commands and paths of the library's sessions")
  .calls('sessions.search', {
    query: argument(
      '<words...>',
      'each must start a word of the passage; "quoted words" must stand together',
      anyText,
    ).map((words) => words.join(' ')),
    limit: option('--limit <n>', 'at most this many passages', wholeNumber).default(50),
  })
  .printsTable('Nothing was found.', (hit) => [hit.session, `request ${hit.request}`, hit.kind, hit.excerpt]);

const listRequests = command('requests session.jsonl', 'List what the person asked')
  .calls('sessions.requests', SESSION_PARAMS)
  .prints(({ requests, notices }) => {
    const rows = requests.map(({ n, time, text, midTurn, abandoned, inherited, images }) => {
      const marks = [midTurn && 'mid-turn', abandoned && 'abandoned', inherited && 'inherited'];
      const prefix = [...marks, images > 0 && count(images, 'image')].map((mark) => (mark ? `(${mark}) ` : ''));
      return [n, localTime(time), prefix.join('') + oneLine(text, 100)];
    });
    return { json: requests, lines: table(rows), warnings: notices.map(describeNotice) };
  });

const sessionGroup = command(`session show ${SESSION}`, 'Read or change one session').groups([
  command(`show ${SESSION}`, 'Say where a session came from, and what was not understood')
    .calls('sessions.get', { id: LIBRARY_ID })
    .prints((session) => ({
      lines: table([
        ['Title', `${session.scripted ? '(scripted) ' : ''}${session.title}`],
        ['Format', session.format],
        ['Requests', session.requests],
        ['Log', session.log],
        ['Recorded in', session.root],
        ['Project', session.project ?? 'none, so replay has the log alone'],
      ]),
      warnings: session.notices.map(describeNotice),
    })),

  command(`transcript ${SESSION} --at 3`, 'Print the conversation')
    .calls('sessions.transcript', {
      ...SESSION_PARAMS,
      at: option('--at <n>', 'only request n and what followed it', wholeNumber),
    })
    .prints((rows) =>
      rows.map(({ kind, request, key, text, agent, tool }) => {
        const who = agent ? `sub-agent ${agent}: ` : '';
        if (tool) return `${who}${tool.name}, ${tool.status} [${key}] ${oneLine(text, 120)}`;
        return `${kind === 'request' ? `\nRequest ${request}` : who + kind}\n${indent(text)}`;
      }),
    ),

  command(`tool ${SESSION} KEY`, "Print a tool call's input and output")
    .calls('sessions.toolUse', {
      ...SESSION_PARAMS,
      key: argument('<key>', 'as the transcript gives it, in brackets', anyText),
    })
    .prints((tool) => [`${tool.name}, ${tool.status}`, indent(tool.input), 'Output', indent(tool.output)]),

  command(`images ${SESSION} --at 3`, "Print a request's images as data URLs")
    .calls('sessions.images', { ...SESSION_PARAMS, at: option('--at <n>', 'the request', wholeNumber).required() })
    .prints((images) => images),

  command(`project ${SESSION} ~/svm`, 'Say where the project lies today, and copy it anew')
    .takes({ id: LIBRARY_ID, folder: argument('<dir>', 'the project folder') })
    .runs(['sessions.setProject', 'sessions.get'], async ({ api }, { id, folder }) => {
      const warnings = await api.sessions.setProject({ id, project: folder });
      const { project } = await api.sessions.get({ id });
      return { json: { id, project }, lines: [`${id} now replays from ${project}.`], warnings };
    }),

  command(
    `remove ${SESSION} --forever`,
    'Move a session to the trash, or with --forever erase its text. Its log and tasks stay',
  )
    .calls('sessions.remove', { id: LIBRARY_ID, forever: FOREVER })
    .prints(removalOutput),
]);

export const SESSION_COMMANDS = [importLogs, pack, list, search, listRequests, sessionGroup];
