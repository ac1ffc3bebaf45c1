// The `contains` and `lacks` checks: a text or a pattern in files, in the closing message or in the agent's commands.
import { isUtf8 } from 'node:buffer';
import { setImmediate as pause } from 'node:timers/promises';
import { LIMITS } from '../../../lib/limits';
import { decodeText, detectUtf16, withLineFeeds } from '../../../lib/node/text';
import { withTimeLimit } from '../../../lib/node/time-limit';
import { compilePattern } from '../../../lib/pattern';
import { count, listSome, oneLine } from '../../../lib/words';
import type { Content } from '../../../platform/folders/folder';
import type { CheckInput } from '../context';
import { passOrFail, ungraded } from '../finding';
import { isNotebook, parseCellTexts } from '../notebook';
import type { CheckOf } from '../shared/rubric';
import type { Finding } from '../shared/verdict';
import { describeNoMatch, describeSkipped, describeUnseen } from './selection-notes';

type TextCheck = CheckOf<'contains' | 'lacks'>;

const QUOTED_BEFORE = 100;
const QUOTED_AFTER = 200;
const FILES_BETWEEN_PAUSES = 100;
/** Whoever looks for one of these means a notebook's JSON, and not only its text. */
const NOTEBOOK_FIELD =
  /"(cells|source|outputs|metadata|tags|data|name|text)\\?"|cell_type|output_type|execution_count|\bename\b|kernelspec|language_info|nbformat|display_data|execute_result|image\\?\//;

interface Hit {
  line: number;
  quote: string;
}

interface Search {
  /** What is looked for, as the evidence names it. */
  sought: string;
  meansJson: boolean;
  find(text: string): Hit | undefined;
}

function hitAt(text: string, index: number): Hit {
  let line = 1;
  let start = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < index; at = text.indexOf('\n', start)) {
    line++;
    start = at + 1;
  }
  const lineEnd = text.indexOf('\n', index);
  const end = lineEnd < 0 ? text.length : lineEnd;
  const from = Math.max(start, index - QUOTED_BEFORE);
  const to = Math.min(end, index + QUOTED_AFTER);
  const quote = text
    .slice(from, to)
    .replace(/[^\P{Cc}\t]/gu, '·')
    .trim();
  return { line, quote: `${from > start ? '…' : ''}${quote}${to < end ? '…' : ''}` };
}

function compileSearch({ text = '', pattern }: TextCheck): Search {
  // An accent is one character or two, depending on the program that saved it.
  const plain = (given: string): string => withLineFeeds(given).normalize();
  const expression = pattern === undefined ? undefined : compilePattern(pattern.normalize());
  const literal = plain(text);
  return {
    sought: expression ? `the pattern /${oneLine(pattern ?? '', 200)}/` : `“${oneLine(text, 200)}”`,
    meansJson: NOTEBOOK_FIELD.test(pattern ?? text),
    find(given) {
      const all = plain(given);
      const index = expression ? withTimeLimit('The pattern', () => all.search(expression)) : all.indexOf(literal);
      return index < 0 ? undefined : hitAt(all, index);
    },
  };
}

/** The file's possible decodings: one stray byte must not hide the UTF-8 around it. Empty if it cannot be read. */
function readDecodings(content: Content): string[] {
  try {
    if (content.size > LIMITS.lineBytes) return [];
    const bytes = content.read();
    return isUtf8(bytes) && !detectUtf16(bytes) ? [decodeText(bytes)] : [decodeText(bytes), bytes.toString()];
  } catch {
    return [];
  }
}

function findInNotebook(cells: string[], search: Search): string | undefined {
  const hit = search.find(cells.join(''));
  if (!hit) return undefined;
  let { line } = hit;
  for (const [index, cell] of cells.entries()) {
    const lines = cell.split('\n').length - 1;
    if (line <= lines) return `cell ${index + 1}, line ${line}: ${hit.quote}`;
    line -= lines;
  }
  return 'at its end';
}

export async function checkText(check: TextCheck, input: CheckInput): Promise<Finding> {
  const { message, commands } = input.delivery;
  const search = compileSearch(check);
  const wanted = check.kind === 'contains';
  if (check.path !== undefined) return searchFiles(check.path, wanted, search, input);

  if (check.in === 'message') {
    if (message === undefined) return ungraded('There is no closing message to look in. Give it with --message.');
    const hit = search.find(message);
    if (hit) return passOrFail(wanted, `Line ${hit.line} of the closing message: ${hit.quote}`);
    return passOrFail(!wanted, `The closing message does not hold ${search.sought}.`);
  }

  if (commands === undefined) return ungraded('There is no log of commands to look in. Give it with --log.');
  for (const [index, command] of commands.entries()) {
    const hit = search.find(command);
    if (hit) return passOrFail(wanted, `Command ${index + 1} of ${commands.length}: ${hit.quote}`);
  }
  return passOrFail(!wanted, `The agent ran ${count(commands.length, 'command')}, and none holds ${search.sought}.`);
}

async function searchFiles(path: string, wanted: boolean, search: Search, input: CheckInput): Promise<Finding> {
  const { selector, signal } = input;
  const selection = selector.inDelivery(path);
  const searched: string[] = [];
  const unseen: string[] = [...selection.unseen];
  for (const [index, { path: file, content }] of selection.files.entries()) {
    if (index % FILES_BETWEEN_PAUSES === FILES_BETWEEN_PAUSES - 1) await pause();
    signal.throwIfAborted();
    if (!content) continue;
    const decodings = readDecodings(content);
    (decodings.length > 0 ? searched : unseen).push(file);
    const cells = isNotebook(file) ? parseCellTexts(decodings[0] ?? '') : undefined;
    const inCell = cells && findInNotebook(cells, search);
    if (inCell) return passOrFail(wanted, `${file}, ${inCell}`, { file });
    for (const text of cells && !search.meansJson ? [] : decodings) {
      const hit = search.find(text);
      if (hit) return passOrFail(wanted, `${file}:${hit.line}: ${hit.quote}`, { file, line: hit.line });
    }
  }
  if (unseen.length > 0) return ungraded(describeUnseen(unseen));

  const aside = describeSkipped(selection);
  const missed = `Found ${search.sought} nowhere in ${listSome(searched)}.${aside}`;
  const place = searched.length === 1 ? { file: searched[0] } : {};
  if (wanted) return passOrFail(false, searched.length > 0 ? missed : `No file matches ${path}.${aside}`, place);
  // The text could be standing just behind the link.
  if (selection.files.some(({ link }) => link?.leads === 'outside')) return ungraded(aside.trim());
  if (searched.length > 0) return passOrFail(true, missed, place);
  const gone = selector.inWorkspace(path).files.map((match) => match.path);
  if (gone.length === 0) return ungraded(describeNoMatch(path) + aside);
  return passOrFail(true, `Nothing holds ${search.sought}: the delivery no longer has ${listSome(gone)}.${aside}`);
}
