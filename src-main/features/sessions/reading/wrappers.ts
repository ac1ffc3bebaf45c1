// Takes the person's words apart from what editors, skills and other programs put into a user message.
import type { Request, RequestContext } from '../shared/session';

/** Messages that arrive in the user's role, from another agent or a timer. */
const MACHINE = new RegExp(
  `^\\s*(${[
    'Another Claude session sent a message[^\\n:]*:\\s*[\\n<]',
    'This came from another Claude session',
    '\\[Cross-session idle notice\\]',
    'Stop hook feedback:\\n',
    '<heartbeat>\\s*<\\w+>',
    '<(teammate-message|agent-message|cross-session-message|scheduled-task|codex_internal_context) \\w+=',
    '<(tick|goal_context|hook_prompt|codex_delegation|recommended_plugins|external_codex_\\w+)[ >][^]*</\\3>\\s*$',
  ].join('|')})`,
);

export const isMachineMessage = (text: string): boolean => MACHINE.test(text);

const LEADING_TAG = /^\s*<(ide_\w+|system-reminder|skill)( [^>]*)?>([^]*?)<\/\1>\s*/;
const SELECTION = /^The user selected the lines (\d+) to (\d+) from (.+?):\r?\n([^]*)$/;
const DISCLAIMER = /\s*This may or may not be related to the current task\.\s*$/;

/** What one of the tags around a message says, if it is of use in understanding the message. */
export function parseContextTag(tag: string, body: string): RequestContext[] {
  if (tag === 'skill') return [{ kind: 'skill', text: body.trim() }];
  const text = body.replace(DISCLAIMER, '');
  if (tag === 'ide_opened_file') {
    const path = /opened the file (.+) in the IDE/.exec(text)?.[1];
    return path === undefined ? [] : [{ kind: 'open-file', text: '', path }];
  }
  if (tag !== 'ide_selection') return [];
  const [, first, last, path, selected] = SELECTION.exec(text.trimStart()) ?? [];
  if (selected === undefined) return [{ kind: 'selection', text }];
  return [{ kind: 'selection', text: selected, path, lines: [Number(first), Number(last)] }];
}

const PREAMBLE = /^\s*# (Context from my IDE setup|Files mentioned by the user|Selected text|In app browser):/;
const REQUEST_HEADING = /^## My request(?: for Codex)?:[ \t]*\r?\n?/gm;
/** The person wrote these, although they stand before the request's heading. */
const COMMENTS = /^# (Diff|Browser) comments:/m;
const NEXT_SECTION = /\r?\n(## Open tabs:|# Files mentioned by the user:|# Selected text:|# In app browser:)/;

function findSection(preamble: string, heading: string): string | undefined {
  const start = preamble.indexOf(heading);
  if (start < 0) return undefined;
  const [body = ''] = preamble.slice(start + heading.length).split(NEXT_SECTION);
  return body.replace(/^(\r?\n)+/, '').trimEnd();
}

/** The other open tabs are left out: they say nothing of the request, and may name private files. */
function parsePreamble(preamble: string): RequestContext[] {
  const path = /^## Active file: (.+)$/m.exec(preamble)?.[1];
  const selected = findSection(preamble, '## Active selection of the file:');
  const quoted = findSection(preamble, '# Selected text:');
  const mentioned = findSection(preamble, '# Files mentioned by the user:') ?? '';
  const context: RequestContext[] = [];
  if (selected) context.push({ kind: 'selection', text: selected, path });
  else if (path !== undefined) context.push({ kind: 'open-file', text: '', path });
  if (quoted) context.push({ kind: 'selection', text: quoted });
  for (const [, file] of mentioned.matchAll(/^## .+?: (.+)$/gm))
    context.push({ kind: 'open-file', text: '', path: file });
  return context;
}

/** Claude Code adds these when it starts afresh with an accepted plan. They name a log and a tool that no task has. */
const PLAN_FOOTER =
  /\n+(?:If you need specific details from before exiting plan mode|If this plan can be broken down into multiple) .*/g;

/** A message with no wrapper comes back as it is. */
export function unwrapMessage(logged: string): Pick<Request, 'text' | 'context' | 'wrapped'> {
  const context: RequestContext[] = [];
  let text = logged;
  let skill: string | undefined;
  for (let match; (match = LEADING_TAG.exec(text)); text = text.slice(match[0].length)) {
    const [, tag = '', attributes = '', body = ''] = match;
    context.push(...parseContextTag(tag, body));
    if (tag === 'skill') skill = /\bname="([^"]+)"/.exec(attributes)?.[1];
  }
  // The last heading counts, since a selection may hold one too.
  const heading = PREAMBLE.test(text) ? [...text.matchAll(REQUEST_HEADING)].at(-1) : undefined;
  if (heading) {
    const preamble = text.slice(0, heading.index);
    const comments = COMMENTS.exec(preamble)?.index ?? preamble.length;
    context.push(...parsePreamble(preamble.slice(0, comments)));
    text = (preamble.slice(comments) + text.slice(heading.index + heading[0].length)).trim();
  }
  if (text.startsWith('Implement the following plan:')) text = text.replace(PLAN_FOOTER, '');
  if (text === logged) return { text };
  if (text === '' && skill !== undefined) text = `/skill:${skill}`;
  return { text, wrapped: logged, ...(context.length > 0 && { context }) };
}

export function addContext(request: Request | undefined, context: RequestContext[]): void {
  if (request && context.length > 0) request.context = [...(request.context ?? []), ...context];
}
