// How steps and nodes are written out for the judge, each within a given number of characters.
import { type Step, STEP_FIELDS } from '../../model/audit';
import type { AuditNode } from '../../model/audit/nodes';
import { oneLine } from '../../model/words';

const GAP = '\n[…]\n';
const WINDOW_STEPS = 5;
const QUOTED = 200;

/** The start and end of the text. */
export function fit(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor((limit - GAP.length) / 2);
  return half > 0 ? (text.slice(0, half) + GAP + text.slice(-half)).toWellFormed() : '';
}

/** As many of the first values as fit, each on its own line. */
export function firstThatFit<T>(values: T[], textOf: (value: T) => string, limit: number): T[] {
  let used = 0;
  const end = values.findIndex((value) => (used += textOf(value).length + 1) > limit);
  return values.slice(0, end < 0 ? undefined : end);
}

function headingOf({ n, agent, forced }: Step, continued = false): string {
  const remarks = [continued && 'continued', agent && 'a sub-agent', forced && 'forced: it makes no act'].filter(
    Boolean,
  );
  return `## step ${n}${remarks.length > 0 ? ` (${remarks.join('; ')})` : ''}`;
}

function partsOf(step: Step): [label: string, text: string][] {
  const fields = STEP_FIELDS.map((field): [string, string] => [`[${field}]`, step[field]]);
  if (step.tool && step.action !== step.tool) fields.splice(1, 0, ['[tool]', oneLine(step.tool, 40)]);
  return [['[the person asked]', step.asked ?? ''] as [string, string], ...fields].filter(([, text]) => text !== '');
}

/** Short fields stay whole, and the long ones share what is left. */
export function showStep(step: Step, limit = Infinity): string {
  const heading = headingOf(step);
  const parts = partsOf(step);
  let left = limit - heading.length - parts.reduce((total, [label]) => total + label.length + 2, 0);
  parts
    .toSorted((a, b) => a[1].length - b[1].length)
    .forEach((part, place) => {
      part[1] = fit(part[1], left / (parts.length - place));
      if (left < Infinity) left -= part[1].length;
    });
  return parts.reduce((shown, [label, text]) => `${shown}\n${label}\n${text}`, heading);
}

function lineOf({ id, kind, step, quote, text, idea, reads, grounds }: AuditNode): string {
  const facts = [kind, `step ${step}`, idea && `idea ${idea}`, reads?.length && `reads ${reads.slice(0, 4).join(' ')}`];
  const reading = grounds?.reading;
  return [
    `${id} (${facts.filter(Boolean).join(', ')}):`,
    text && oneLine(text, QUOTED),
    `${quote.field} “${oneLine(quote.text, QUOTED)}”`,
    reading && `read in the words of step ${reading.step} as “${oneLine(reading.text, QUOTED)}”`,
  ]
    .filter(Boolean)
    .join(' ');
}

const lines = new WeakMap<AuditNode, { idea?: string; reading?: object; line: string }>();

/** Remembered, since a node is listed in many calls. Of what a line shows, only its idea and reading ever change. */
export function showNode(node: AuditNode): string {
  const known = lines.get(node);
  const { idea } = node;
  const reading = node.grounds?.reading;
  if (known && known.idea === idea && known.reading === reading) return known.line;
  const line = lineOf(node);
  lines.set(node, { idea, reading, line });
  return line;
}

export interface Window {
  steps: number[];
  text: string;
}

/** A step that is longer than a window, in pieces that each say which field they continue. */
function piecesOf(step: Step, limit: number): string[] {
  const pieces: string[] = [];
  let piece = headingOf(step);
  for (const [label, text] of partsOf(step)) {
    for (let rest = text; rest !== '';) {
      const room = limit - piece.length - label.length - 2;
      if (room < Math.min(rest.length, limit / 10)) {
        pieces.push(piece);
        piece = headingOf(step, true);
        continue;
      }
      const lineEnd = rest.lastIndexOf('\n', room - 1) + 1;
      const whole = /[\ud800-\udbff]/.test(rest.charAt(room - 1)) ? room - 1 : room;
      const end = rest.length > room && lineEnd > room * 0.95 ? lineEnd : whole;
      piece += `\n${label}\n${rest.slice(0, end)}`;
      rest = rest.slice(end);
    }
  }
  return [...pieces, piece];
}

/** Two thirds of a call are its window. */
export function windowsOf(steps: Step[], size: number): Window[] {
  const limit = Math.floor((size * 2) / 3);
  const windows: Window[] = [];
  for (const step of steps) {
    const whole = showStep(step);
    for (const text of whole.length <= limit ? [whole] : piecesOf(step, limit)) {
      const last = windows.at(-1);
      if (last && last.steps.length < WINDOW_STEPS && last.text.length + text.length + 2 <= limit) {
        last.text += `\n\n${text}`;
        if (!last.steps.includes(step.n)) last.steps.push(step.n);
      } else windows.push({ steps: [step.n], text });
    }
  }
  return windows;
}
