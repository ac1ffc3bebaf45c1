// Formats steps and nodes for the judge's prompts, each within a given number of characters.
import { oneLine } from '../../../lib/words';
import { type AuditStep, STEP_FIELDS } from '../shared/audit';
import type { AuditNode } from '../shared/nodes';

const GAP = '\n[…]\n';
const MAX_WINDOW_STEPS = 5;
const MAX_QUOTE = 200;

/** Shortens a text to the limit by cutting out its middle. */
export function cutMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor((limit - GAP.length) / 2);
  return half > 0 ? (text.slice(0, half) + GAP + text.slice(-half)).toWellFormed() : '';
}

/** As many of the first values as fit, each on its own line. */
export function firstThatFit<T>(values: T[], toText: (value: T) => string, limit: number): T[] {
  let used = 0;
  const end = values.findIndex((value) => (used += toText(value).length + 1) > limit);
  return values.slice(0, end < 0 ? undefined : end);
}

function formatHeading({ n, agent, forced }: AuditStep, continued = false): string {
  const remarks = [continued && 'continued', agent && 'a sub-agent', forced && 'forced: it makes no act'];
  const text = remarks.filter(Boolean).join('; ');
  return text ? `## step ${n} (${text})` : `## step ${n}`;
}

function toParts(step: AuditStep): [label: string, text: string][] {
  const fields = STEP_FIELDS.map((field): [string, string] => [`[${field}]`, step[field]]);
  if (step.tool && step.action !== step.tool) fields.splice(1, 0, ['[tool]', oneLine(step.tool, 40)]);
  return [['[the person asked]', step.asked ?? ''] as [string, string], ...fields].filter(([, text]) => text !== '');
}

/** Short fields stay whole, and the long ones share what is left. */
export function formatStep(step: AuditStep, limit = Infinity): string {
  const heading = formatHeading(step);
  const parts = toParts(step);
  let left = limit - heading.length - parts.reduce((total, [label]) => total + label.length + 2, 0);
  parts
    .toSorted((a, b) => a[1].length - b[1].length)
    .forEach((part, index) => {
      part[1] = cutMiddle(part[1], left / (parts.length - index));
      if (left < Infinity) left -= part[1].length;
    });
  return parts.reduce((shown, [label, text]) => `${shown}\n${label}\n${text}`, heading);
}

function buildNodeLine({ id, kind, step, quote, text, idea, reads, grounds }: AuditNode): string {
  const facts = [kind, `step ${step}`, idea && `idea ${idea}`, reads?.length && `reads ${reads.slice(0, 4).join(' ')}`];
  const reading = grounds?.reading;
  return [
    `${id} (${facts.filter(Boolean).join(', ')}):`,
    text && oneLine(text, MAX_QUOTE),
    `${quote.field} “${oneLine(quote.text, MAX_QUOTE)}”`,
    reading && `read in the words of step ${reading.step} as “${oneLine(reading.text, MAX_QUOTE)}”`,
  ]
    .filter(Boolean)
    .join(' ');
}

const lineCache = new WeakMap<AuditNode, { idea?: string; reading?: object; line: string }>();

/** Cached, since a node is listed in many calls. Of what its line shows, only its idea and reading ever change. */
export function formatNode(node: AuditNode): string {
  const known = lineCache.get(node);
  const { idea } = node;
  const reading = node.grounds?.reading;
  if (known && known.idea === idea && known.reading === reading) return known.line;
  const line = buildNodeLine(node);
  lineCache.set(node, { idea, reading, line });
  return line;
}

export interface StepWindow {
  steps: number[];
  text: string;
}

/** A step that is longer than a window, in pieces that each say which field they continue. */
function splitStep(step: AuditStep, limit: number): string[] {
  const pieces: string[] = [];
  let piece = formatHeading(step);
  for (const [label, text] of toParts(step)) {
    for (let rest = text; rest !== '';) {
      const room = limit - piece.length - label.length - 2;
      if (room < Math.min(rest.length, limit / 10)) {
        pieces.push(piece);
        piece = formatHeading(step, true);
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

/** Splits the log into windows, each at most two thirds of a call's size. */
export function splitIntoWindows(steps: AuditStep[], size: number): StepWindow[] {
  const limit = Math.floor((size * 2) / 3);
  const windows: StepWindow[] = [];
  for (const step of steps) {
    const whole = formatStep(step);
    for (const text of whole.length <= limit ? [whole] : splitStep(step, limit)) {
      const last = windows.at(-1);
      if (last && last.steps.length < MAX_WINDOW_STEPS && last.text.length + text.length + 2 <= limit) {
        last.text += `\n\n${text}`;
        if (!last.steps.includes(step.n)) last.steps.push(step.n);
      } else windows.push({ steps: [step.n], text });
    }
  }
  return windows;
}
