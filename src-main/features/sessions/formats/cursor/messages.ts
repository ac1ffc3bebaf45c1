// Takes the person's words out of the tags in which Cursor wraps them.
import { isoTime } from '../../files/json';
import type { RequestContext } from '../../shared/session';

const QUERY_START = /(?:^|\n|>)<user_query>/;
const QUERY_END = '</user_query>';
const STAMP =
  /<timestamp>\w+, (\w+ \d+, \d{4}), (\d+:\d\d(?: [AP]M)?) \(UTC(?:([+-])(\d+)(?::(\d\d))?)?\)<\/timestamp>/;
const SELECTION = /<code_selection path="([^"\n]*)"(?: lines="(\d+)-(\d+)")?[^>\n]*>\n?([^]*?)\n?<\/code_selection>/g;
const LINE_NUMBER = /^ *(?:\d+\||L\d+:)/gm;
/** Cursor sends these as queries of its own when work in the background ends. */
const MACHINE_QUERY =
  /^(Briefly inform the user about the task result|The beginning of the above subagent result is already visible)/;

export interface UserMessage {
  /** Absent if the person typed nothing of it. */
  words?: string;
  /** The start of the minute in which it was sent. Only newer versions have it. */
  time?: number;
  context: RequestContext[];
  missingImages: number;
  /** The first tag of a message that has nothing but tags. */
  tag?: string;
}

function parseStamp(text: string): number | undefined {
  const [, day, time, sign = '+', hours = '0', minutes = '00'] = STAMP.exec(text) ?? [];
  return day === undefined ? undefined : isoTime(`${day} ${time} GMT${sign}${hours.padStart(2, '0')}${minutes}`);
}

function parseSelections(wrapping: string): RequestContext[] {
  return [...wrapping.matchAll(SELECTION)].map(([, path, first, last, text = '']) => ({
    kind: 'selection',
    text: text.replace(LINE_NUMBER, ''),
    path,
    lines: first === undefined ? undefined : [Number(first), Number(last)],
  }));
}

export function parseUserMessage(text: string): UserMessage {
  // A selection may itself hold the tag that opens the query.
  const masked = text.replace(SELECTION, (selection) => '>'.repeat(selection.length));
  const opening = QUERY_START.exec(masked);
  if (!opening) {
    const rest = text.replace(STAMP, '').trim();
    const tag = rest.endsWith('>') ? /^<([a-z]+_[a-z_]+)[ >]/.exec(rest)?.[1] : undefined;
    return { words: tag ? undefined : rest, time: parseStamp(text), context: [], missingImages: 0, tag };
  }
  const start = opening.index + opening[0].length;
  const end = text.lastIndexOf(QUERY_END);
  const words = text.slice(start, end < start ? undefined : end).trim();
  const wrapping = text.slice(0, start) + (end < start ? '' : text.slice(end));
  const skills = /<(manually_attached_skills|cursor_commands)>([^]*?)<\/\1>/.exec(wrapping)?.[2]?.trim();
  return {
    words: MACHINE_QUERY.test(words) ? undefined : words,
    time: parseStamp(wrapping),
    context: [...parseSelections(wrapping), ...(skills ? [{ kind: 'skill' as const, text: skills }] : [])],
    missingImages: wrapping.match(/^\[Image\]$/gm)?.length ?? 0,
  };
}
