// All parts of a command print into one output. This splits it among them, where that can be done with certainty.
import type { Command } from 'unbash';
import { normalizeText, toLines } from '../../../lib/node/text';
import { baseName } from '../../../lib/paths';
import { escapeRegExp } from '../../../lib/words';
import { isLiteral, type OutputPiece } from './effects';

/** Whether the output holds an error line of this program about one of its own arguments. */
export function hasErrorFrom({ name, args, redirects }: Command, output: string | undefined): boolean {
  if (!name || !output?.includes(': ')) return false;
  const program = escapeRegExp(baseName(name.value));
  const targets = redirects.flatMap((redirect) => (redirect.type === 'Redirect' && redirect.target) || []);
  const operands = [...args, ...targets].flatMap((word) =>
    word.type === 'Word' && /^[^-]/.test(word.value) ? word.value : [],
  );
  const shell = '\\S*sh(?::\\d+)?: (?:line \\d+: )?';
  if (new RegExp(`^${shell}(?:${escapeRegExp(name.value)}: |command not found: ${program}$)`, 'm').test(output))
    return true;
  const errors = output.match(
    new RegExp(`^(?:${program}: |${shell}${name.value === 'git' ? '|fatal: |error: ' : ''}).*`, 'gm'),
  );
  const names = (line: string, operand: string): boolean =>
    new RegExp(`[ '‘"]${escapeRegExp(operand)}(?![\\w.-])`).test(line);
  return errors?.some((line) => operands.some((operand) => operand.length < 500 && names(line, operand))) ?? false;
}

/** Lines of a known pattern are taken from both ends, and the rest goes to the one piece that is left. */
function splitAmong(pieces: OutputPiece[], text: string, trimmed: boolean): void {
  if (pieces.length === 1) return pieces[0]?.onOutput?.(text, trimmed);
  const lines = toLines(text);
  const rest = [...pieces];
  const fits = ({ line }: OutputPiece, candidate?: string): boolean =>
    candidate !== undefined && line?.test(candidate) === true;
  for (let piece = rest[0]; piece?.line && rest.length > 1; piece = rest[0]) {
    const own: string[] = [];
    while (fits(piece, lines[0])) own.push(lines.shift() ?? '');
    rest.shift()?.onOutput?.(own.join(''), trimmed);
  }
  for (let piece = rest.at(-1); piece?.line && rest.length > 1; piece = rest.at(-1)) {
    const own: string[] = [];
    while (fits(piece, lines.at(-1))) own.unshift(lines.pop() ?? '');
    rest.pop()?.onOutput?.(own.join(''), trimmed);
  }
  if (rest.length === 1) rest[0]?.onOutput?.(lines.join(''), trimmed);
  else rest.at(-1)?.onOutputEnd?.(lines.join(''));
}

export function bindOutput(pieces: OutputPiece[], output: () => string | undefined): void {
  const logged = pieces.some((piece) => piece.onOutput) ? output() : undefined;
  if (logged === undefined) return;
  // A terminal ends every line with a carriage return. Where only some lines have one, they are a file's own.
  const text = /(?<!\r)\n/.test(logged) ? logged : normalizeText(logged);
  const literalText = (piece: OutputPiece): string | undefined =>
    piece.text !== undefined && isLiteral(piece.text) ? piece.text : undefined;

  // Literal text from the command, as in `echo ---`, marks the boundaries, unless a file has the same text too.
  const positions = new Map<string, number[]>();
  const marks = pieces.map((piece) => literalText(piece)?.trim()).filter((mark): mark is string => !!mark);
  for (const mark of new Set(marks)) {
    const found: number[] = [];
    for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + mark.length)) {
      if ((text[at + mark.length] ?? '\n') === '\n' || !pieces.some((piece) => piece.text?.endsWith(`${mark}\n`)))
        found.push(at);
    }
    if (found.length !== marks.filter((other) => other === mark).length) return;
    positions.set(mark, found);
  }

  const segments: Parameters<typeof splitAmong>[] = [];
  let group: OutputPiece[] = [];
  let from: number = 0;
  let isTrimmed: boolean = true;
  for (const piece of pieces) {
    const whole = literalText(piece);
    const mark = whole?.trim();
    if (whole === undefined) group.push(piece);
    else if (!mark) isTrimmed = true;
    else {
      const start = (positions.get(mark)?.shift() ?? -1) - whole.indexOf(mark);
      if (start < from && from > 0) return;
      segments.push([group, text.slice(from, Math.max(0, start)), isTrimmed]);
      group = [];
      from = start + whole.length;
      isTrimmed = false;
    }
  }
  segments.push([group, text.slice(from), true]);
  for (const stretch of segments) splitAmong(...stretch);
}
