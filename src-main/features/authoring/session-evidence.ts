// What a task keeps of its session, so that `check` needs neither the log nor the library.
import { relativeToRoot, resolveRecorded } from '../../lib/paths';
import { oneLine } from '../../lib/words';
import { requestAt, type Session, type ToolUse, type TranscriptEntry, turnEntries } from '../sessions/shared/session';
import type { Instruction, Provenance } from '../tasks/shared/task';
import { collectBeforeCut, quotableTextByRequest } from './background/before-cut';
import { collectDialogue } from './collect-dialogue';
import { draftRequestSections } from './draft-instruction';
import { OUTSIDE_PATH, WEB_ADDRESS } from './mentions';

/** Paths that every machine has, or that the agent brings along. A published log may have redacted such a folder. */
const SYSTEM_PATH =
  /^\/(?:dev|proc|sys|usr|s?bin|lib\w*|etc|nix|System|Library|opt\/homebrew)(?:\/|$)|\/\.REDACTED|\/\.(?:claude|codex|gemini|pi|agents|cursor|opencode|factory|copilot|bun|rustup|m2|gradle|conda|cache|config|local|npm|cargo|nvm|pyenv|venv)(?:\/|$)|\/(?:node_modules|site-packages|go\/(?:pkg|bin))(?:\/|$)|\/tmp\/claude-\d+\//;
/** Prefixes of real folders. In a command, any other word that starts with a slash may be a pattern or a URL route. */
const FOLDER_PREFIX =
  /^(?:\/(?:home|Users|root|mnt|media|Volumes|data\w*|scratch|srv|opt|nfs|gpfs|lustre|shared?|work\w*|projects?|storage)\/|[A-Z]:|~|\.\.)/;
const FETCHING_TOOL = /fetch|browse|open_?(?:url|page)/i;
const FETCHING_COMMAND = /\b(?:curl|wget|aria2c|git clone)\b[^\n;|&]*/g;
/** Reads an issue, a review, a CI log or a hosted file, which may be the only place that says what the work is. */
const TRACKER_COMMAND =
  /\b(?:gh|glab) (?:(?:issue|run) view|issue list(?=[^\n;|&]*\bbody\b)|repo view(?= +[\w.-]+\/)|(?:pr|mr) (?:diff(?= +\d)|view(?= +\d|[^\n;|&]*(?:comments|reviews)))|api(?=[^\n;|&]*\/(?:issues|comments|reviews|readme|contents)\b)(?![^\n;|&]* -(?:[fFX]|-method)\b))(?: +(?!\d>)(?:--?[\w-]+ +)?(?!-)[\w/:.#"'{}-]+(?!\S))?/;
/** The same through a tool of an MCP server. */
const TRACKER_TOOL = /^mcp__.*__(?:get_?(?:issue|ticket|pull_?request)\w*|(?:issue|pull_request)_read)$/i;
const LOOPBACK = /^https?:\/\/(?:localhost|127\.|0\.0\.0\.0|\[::1\])/;
const HEREDOC = /<<-?\s*['"]?(\w+)['"]?[^]*?^\s*\1$/gm;

/** The paths outside the project, and the URLs, that one tool call read. */
function listOutsidePlaces({ name, input, paths, command, status }: ToolUse, root: string): string[] {
  if (status !== 'done') return [];
  const line = (command ?? '').replace(HEREDOC, '').replace(/>>?\s*\S+/g, '');
  const fetched = FETCHING_TOOL.test(name) ? input : (line.match(FETCHING_COMMAND) ?? []).join('\n');
  // After a `cd`, a relative path may well stay inside the project. In quotes it is most likely an import to search for.
  const unquoted = line.replace(/(['"]).*?\1/g, (quoted) => (quoted.includes('../') ? '' : quoted));
  const named = (unquoted.match(OUTSIDE_PATH) ?? [])
    .filter(
      (path) =>
        (FOLDER_PREFIX.test(path) || /^\/tmp\/.+\//.test(path)) && !(path.startsWith('..') && /\bcd /.test(line)),
    )
    .map((path) => (path.startsWith('~') ? (/^\/(?:home|Users)\/[^/]+/.exec(root)?.[0] ?? '~') + path.slice(1) : path))
    .map((path) => (path.startsWith('~') ? path : resolveRecorded(root, path)));
  return [
    ...[...paths, ...named].filter(
      (path) =>
        relativeToRoot(root, path) === undefined && relativeToRoot(path, root) === undefined && !SYSTEM_PATH.test(path),
    ),
    ...(fetched.match(WEB_ADDRESS) ?? []).filter((url) => !LOOPBACK.test(url)),
  ];
}

/** What the agent looked up in a tracker before it changed anything, by command, with the answer. */
function listTrackerReads(session: Session, n: number): Map<string, string> {
  const { time } = requestAt(session, n);
  const firstChange = session.events.find(({ kind, start }) => (kind === 'write' || kind === 'edit') && start >= time);
  const reads = new Map<string, string>();
  for (const { tool, time: at } of turnEntries(session, n)) {
    const isTrackerTool = tool && TRACKER_TOOL.test(tool.name);
    const command = isTrackerTool
      ? oneLine(`${tool.name} ${tool.input}`, 200)
      : TRACKER_COMMAND.exec(tool?.command ?? '')?.[0];
    if (command && tool?.status === 'done' && tool.output.trim() !== '' && at < (firstChange?.start ?? Infinity))
      reads.set(command, [reads.get(command), tool.output].filter(Boolean).join('\n\n'));
  }
  return reads;
}

/** The files, folders and addresses outside the project that the agent read for request `n`, and had not made itself. */
export function listOutsideReads(session: Session, n: number): string[] {
  const turn = turnEntries(session, n);
  const { time } = requestAt(session, n);
  const made = new Set(
    session.events.flatMap((event) =>
      event.kind === 'write' && event.start >= time && event.start <= (turn.at(-1)?.time ?? 0) ? event.path : [],
    ),
  );
  const needed = new Set<string>();
  for (const tool of turn.flatMap((entry) => entry.tool ?? [])) {
    for (const [, target = ''] of tool.command?.matchAll(/(?:>|\bmkdir(?: -p)?| -o)\s*["']?(\/[^\s"']+)/g) ?? [])
      made.add(target);
    if (/screenshot/i.test(tool.name)) for (const target of tool.input.match(OUTSIDE_PATH) ?? []) made.add(target);
    for (const place of listOutsidePlaces(tool, session.root))
      if (![...made].some((own) => relativeToRoot(own, place) !== undefined)) needed.add(place);
  }
  return [...needed, ...listTrackerReads(session, n).keys()];
}

/** What the log shows of an outside place: a file that was read whole, or what a fetch returned. */
export function findOutsideContent(session: Session, n: number, place: string): Uint8Array | string | undefined {
  const turn = turnEntries(session, n);
  const { time } = requestAt(session, n);
  for (const event of session.events) {
    if (!('path' in event) || event.path !== place || event.start < time) continue;
    if (event.start > (turn.at(-1)?.time ?? 0)) continue;
    // From here on, the log shows the agent's own work.
    if (event.kind !== 'observation') break;
    if (event.seen.form === 'bytes') return event.seen.bytes;
    if (event.seen.form === 'text') return event.seen.text;
  }
  const fetches = ({ tool }: TranscriptEntry): boolean =>
    tool?.status === 'done' && FETCHING_TOOL.test(tool.name) && listOutsidePlaces(tool, session.root).join() === place;
  return turn.find(fetches)?.tool?.output ?? listTrackerReads(session, n).get(place);
}

/** `drafted` is what the task took from the session for its own request, which citations of that request may quote. */
export function collectSessionEvidence(
  session: Session,
  n: number,
  drafted: Partial<Instruction> = draftRequestSections(session, n),
): Pick<Provenance, 'sources' | 'outside' | 'dialogue'> {
  const { request, requirements, inReplyTo, environment } = drafted;
  const sources = quotableTextByRequest(collectBeforeCut(session, n).turns);
  sources.set(n, [request, requirements, inReplyTo, environment].filter(Boolean).join('\n\n'));
  return {
    sources: [...sources].map(([at, text]) => ({ request: at, text })),
    dialogue: collectDialogue(session, n),
    outside: listOutsideReads(session, n).map((place) => ({ place })),
  };
}
