// The paragraphs of prose in a message, with wrapped lines joined, and without code, quotations and program output.
import { fromMarkdown } from 'mdast-util-from-markdown';
import { STOP_WORDS } from './cues';

type Block = ReturnType<typeof fromMarkdown>['children'][number];

/** Only blocks are needed, and parsing inline markup can take quadratic time. */
const BLOCKS_ONLY = {
  extensions: [{ disable: { null: ['attention', 'labelStartImage', 'labelStartLink', 'labelEnd', 'htmlText'] } }],
};

/** No prose is nested this deep, and each level takes room on the call stack. */
const DEEPLY_NESTED = /^ *(?:(?:[-*+>]|\d+[.)])[ \t]+){20}.*/gm;

/** A prompt, a diff, a table, data, a stack trace, or a program's complaint. */
const OUTPUT =
  /^\s*(?:[❯➜⎿⏺│+|{]|[$#%] |\[[^\]]{2,}\](?!\S)|\[[{"]|at \S+ \(|Traceback |\d[\d/:T-]{7}|\S+:\d+:|(?:[\w.]+:? )?[\w.]*(?:error|exception|warning|fatal|hint|remote)(?:\[\w+\])?:)|\\n.*\\n|\S {6,}$|```/i;
const LOG_LEVEL = /^\W*(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FAIL(?:ED)?|npm (?:ERR|WARN|warn|error))\b/;
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3000-\u303f\uff00-\uffef]/gu;
const CLOSED = /[.!?:。！？：][*_"'”’)）」]*$/;
/** Nobody wraps text at fewer columns. */
const MIN_WRAP_WIDTH = 24;

export interface Paragraph {
  text: string;
  /** Set in a list: the item that the paragraph opens or continues. */
  item?: { marker: string; opens: boolean };
  /** Offsets in the text of the line breaks that may or may not have ended a sentence. */
  unclearBreaks: number[];
  /** Set where pasted text tends to stand: under a heading, or among the lines of a program's output. */
  setting?: 'document' | 'output';
}

const displayWidth = (text: string): number => text.length + (text.match(WIDE)?.length ?? 0);

/** Whether `line` ends because it was full, or at a word that cannot end a sentence. */
function isWrapped(line: string, next: string, widest: number): boolean {
  const lastWord = /(?:^|\s)(\p{Ll}{1,12})$/u.exec(line)?.[1];
  if (/[,;，、；]$/.test(line) || (lastWord && (lastWord.length < 3 || STOP_WORDS.has(lastWord)))) return true;
  const width = displayWidth(line);
  const isFull = width >= MIN_WRAP_WIDTH && width + next.search(/\s|$/) >= 0.8 * widest;
  return isFull && !/^\p{Lu}\p{Ll}+ /u.test(next);
}

/** Joins lines into runs of text. A colon ends its run, and so does the backslash that starts a new line in a terminal. */
function unwrapLines(lines: string[]): Pick<Paragraph, 'text' | 'unclearBreaks'>[] {
  const widest = lines.reduce((most, line) => Math.max(most, displayWidth(line)), 0);
  const runs: Pick<Paragraph, 'text' | 'unclearBreaks'>[] = [];
  lines.forEach((line, at) => {
    const run = runs.at(-1);
    const before = lines[at - 1] ?? '';
    if (!run || /[:：\\]$/.test(before)) runs.push({ text: line, unclearBreaks: [] });
    else {
      if (!CLOSED.test(before) && !isWrapped(before, line, widest)) run.unclearBreaks.push(run.text.length);
      const unspaced = `${before.slice(-1)}${line.charAt(0)}`.match(WIDE)?.length === 2;
      run.text += unspaced ? line : ` ${line}`;
    }
  });
  return runs.map((run) => ({ ...run, text: run.text.replace(/ ?\\$/, '') }));
}

const isOutput = (line: string): boolean => OUTPUT.test(line) || LOG_LEVEL.test(line);

export function splitParagraphs(message: string): Paragraph[] {
  // The parser leaves a byte order mark out of its offsets, and does not know these list markers.
  const source = message
    .replace(/^\ufeff/, '')
    .replace(DEEPLY_NESTED, '')
    .replace(/^( *)(?:• ?|(\d+)、)/gm, (_, indent: string, n?: string) => `${indent}${n ? `${n}.` : '-'} `);
  const slice = ({ position }: Block): string => source.slice(position?.start.offset, position?.end.offset);
  const paragraphs: Paragraph[] = [];
  let setting: Paragraph['setting'];

  function addParagraph(text: string, item: Paragraph['item']): void {
    const lines = text.split(/\r\n?|\n/);
    const outputAt = lines.findIndex(isOutput);
    const prose = lines.filter((line, at) => outputAt < 0 || at < outputAt || !(isOutput(line) || /^\s/.test(line)));
    // Only a finished sentence is known to end where the output starts.
    const ownLines = outputAt < 0 || CLOSED.test(lines[outputAt - 1]?.trimEnd() ?? '') ? outputAt : 0;
    const own = ownLines < 0 ? prose : prose.slice(0, ownLines);
    const rest = prose.slice(own.length);
    const runs = [
      ...unwrapLines(own.map((line) => line.trim())).map((run) => ({ ...run, setting })),
      ...rest.map((line) => ({ text: line.trim(), unclearBreaks: [], setting: 'output' as const })),
    ];
    runs.forEach((run, at) => paragraphs.push({ ...run, item: item && { ...item, opens: item.opens && at === 0 } }));
  }

  function visit(block: Block, item?: Paragraph['item']): void {
    if (block.type === 'heading') setting = 'document';
    else if (block.type === 'paragraph') addParagraph(slice(block), item);
    else if (block.type === 'list') for (const child of block.children) visit(child);
    else if (block.type === 'listItem') {
      const marker = `${' '.repeat((block.position?.start.column ?? 1) - 1)}${/\S+/.exec(slice(block))?.[0]}`;
      // A diff's added lines parse as a list.
      if (!marker.endsWith('+')) block.children.forEach((child, at) => visit(child, { marker, opens: at === 0 }));
    }
  }

  for (const block of fromMarkdown(source, BLOCKS_ONLY).children) visit(block);
  return paragraphs;
}
