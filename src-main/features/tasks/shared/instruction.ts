// Renders and parses a task's `instruction.md`.
import type { BackgroundStatement, Instruction } from './task';

const HEADINGS = {
  background: 'Background',
  inReplyTo: 'In reply to',
  request: 'Request',
  requirements: 'Requirements',
  environment: 'Environment',
} as const;
type Section = keyof typeof HEADINGS;
const SECTIONS = Object.keys(HEADINGS) as Section[];

export function describeCitation(requests: number[]): string {
  return `${requests.length === 1 ? 'request' : 'requests'} ${requests.join(', ')}`;
}

export const withCitation = ({ text, requests }: BackgroundStatement): string =>
  requests.length > 0 ? `${text} (${describeCitation(requests)})` : text;

function renderStatement({ text, requests }: BackgroundStatement): string {
  const citation = requests.length > 0 ? ` (${describeCitation(requests)})` : '';
  return `- ${text.trim().replaceAll('\n', '\n  ')}${citation}`;
}

function findSectionHeading(line: string, closing: string): Section | undefined {
  return SECTIONS.find((name) => line.trimEnd() === `## ${HEADINGS[name]}${closing}`);
}

/** The text of `instruction.md`. Empty sections are left out. */
export function renderInstruction(instruction: Instruction): string {
  const bodies: Record<Section, string> = {
    ...instruction,
    background: instruction.background
      .filter(({ text }) => text.trim() !== '')
      .map(renderStatement)
      .join('\n'),
    inReplyTo: instruction.inReplyTo
      .trim()
      .replace(/^(?=.)/gm, '> ')
      .replace(/\n(?=\n)/g, '\n>'),
  };
  // A request may contain its own `## Requirements`. The real headings then get closing `#`s, which Markdown hides.
  const lines = SECTIONS.flatMap((section) => bodies[section].split('\n'));
  let closing = '';
  while (lines.some((line) => findSectionHeading(line, closing))) closing += closing ? '#' : ' ##';
  return SECTIONS.filter((section) => bodies[section].trim() !== '')
    .map((section) => `## ${HEADINGS[section]}${closing}\n\n${bodies[section].trimEnd()}\n`)
    .join('\n');
}

function parseStatement(bullet: string): BackgroundStatement {
  const text = bullet
    .replace(/^[-*] /, '')
    .replaceAll('\n  ', '\n')
    .trim();
  const citation = / \(requests? ([1-9]\d*(?:, ?[1-9]\d*)*)\)$/.exec(text);
  return { text: text.slice(0, citation?.index), requests: citation?.[1]?.split(',').map(Number) ?? [] };
}

/**
 * Splits an `instruction.md`, which may have been edited by hand, into its sections. No text is lost: a heading that
 * is out of order stays in the section that it stands in, and text above every heading joins the request.
 */
export function parseInstruction(markdown: string): Instruction {
  const bodies = new Map<Section | undefined, string>();
  let section: Section | undefined;
  const lines = markdown.replace(/^\ufeff/, '').split(/\r?\n/);
  const closingHashes = (line = ''): string => / #+$/.exec(line.trimEnd())?.[0] ?? '';
  const closing = closingHashes(lines.find((line) => findSectionHeading(line, closingHashes(line))));
  for (const line of lines) {
    const opened = findSectionHeading(line, closing);
    if (opened && (!section || SECTIONS.indexOf(opened) > SECTIONS.indexOf(section))) section = opened;
    else bodies.set(section, `${bodies.get(section) ?? ''}${line}\n`);
  }
  const body = (name?: Section): string => (bodies.get(name) ?? '').replace(/^\n+/, '').trimEnd();
  return {
    background: body('background')
      .split(/\n(?=[-*] )/)
      .filter(Boolean)
      .map(parseStatement),
    inReplyTo: body('inReplyTo').replace(/^> ?/gm, ''),
    request: [body(), body('request')].filter(Boolean).join('\n\n'),
    requirements: body('requirements'),
    environment: body('environment'),
  };
}
