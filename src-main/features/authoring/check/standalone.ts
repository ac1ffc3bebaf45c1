// Finds an instruction that says too little for a stranger to act on, or so much that nothing is left to work out.
import { count, oneLine } from '../../../lib/words';
import { diffFolders } from '../../../platform/folders/folder';
import { isGenerated } from '../../../platform/secrets/source-code';
import type { Instruction } from '../../tasks/shared/task';
import { taskPart } from '../../tasks/task';
import { isAcceptance } from '../background/dialogue';
import { isQuestion, splitSentences } from '../language/sentences';
import { extractTopic } from '../language/words';
import { createPathFinder, findMentions } from '../mentions';
import { endsWithOffer } from '../referents/find-referents';
import {
  findListItem,
  findNamedItem,
  hasFewTerms,
  hasPluralPronoun,
  isBare,
  type Label,
  listLabels,
  listOwnTerms,
  opensWithPronoun,
  SLASH_COMMAND,
} from '../referents/pointers';
import { parseQuotes } from '../referents/quotes';
import { describeProblemLocation, type TaskProblem } from '../shared/check';
import {
  createTaskProblem,
  hashProblemKey,
  instructionPassages,
  readSearchableFile,
  type TaskCheckContext,
} from './context';

const LONE_FILE = /^@?[\w./-]+\.\w+$/;
/** Speaks of something that the agent did or said, which a new agent never did. */
const AGENTS_PAST = /\byou (?:just )?(?:\w+[^\We]ed|said|found)\b/i;
const MAX_POINTER_TERMS = 5;
const STAGE_NOUN = /^(?:batch|phase|option|approach|方案)$/;
const MAX_REMARK_TERMS = 20;
/** What it takes to describe several pieces of work. */
const MIN_TERMS_FOR_SEVERAL = 4;
/** A shorter line, such as `return None`, is written by every solution. */
const MIN_LINE_LENGTH = 16;
const MIN_GIVEN_SHARE = 0.5;
/** About one full line of code. Less than that is a name or a value, which a request is entitled to give. */
const MIN_GIVEN_CHARACTERS = 60;

function findUnlistedLabel(text: Instruction): Label | undefined {
  const { request } = text;
  const given = instructionPassages(text).filter(({ place }) => place.section !== 'request');
  const isListed = (label: Label): boolean =>
    given.some(
      (passage) =>
        findNamedItem(passage.text, label) ??
        findListItem(passage.text, label) ??
        // Choices may also be run into a sentence.
        new RegExp(`(?:[(#]|\\b${label.noun ?? 'option'} )${label.mark}\\b|\\b${label.mark}\\)`, 'i').test(
          passage.text,
        ),
    );
  const names = listLabels(request).filter(({ certain }) => certain);
  const nounTerms = listOwnTerms(names.map(({ noun }) => noun).join(' ')).size;
  const ownTerms = listOwnTerms(request).size - nounTerms;
  // "Fix #41: the last row is dropped" describes its item. A batch or an option is more than a remark can describe.
  const isUndescribed = ({ noun = '', mark }: Label): boolean =>
    ownTerms <= 1 ||
    (STAGE_NOUN.test(noun) && ownTerms <= MAX_REMARK_TERMS && !new RegExp(`${mark}\\** ?[:：(—–-]`, 'i').test(request));
  return names.find((label) => isUndescribed(label) && !isListed(label));
}

/** Why the quoted messages do not tell what a request that names no work is asking for, if they do not. */
function whyQuotesFallShort({ request, inReplyTo }: Instruction): string | undefined {
  const quotes = parseQuotes(inReplyTo);
  const all = quotes.map(({ text }) => text).join('\n\n');
  if (listOwnTerms(all).size === 0) return 'In reply to names none either';
  const statements = splitSentences(all).filter(({ text }) => !(isQuestion(text) && hasPluralPronoun(text)));
  const described = listOwnTerms(statements.map(({ text }) => text).join('\n'));
  if (hasPluralPronoun(request) && described.size < MIN_TERMS_FOR_SEVERAL && !all.includes('```'))
    return 'In reply to does not describe the things that it points to';
  const isReport = quotes.length === 1 && quotes[0]?.kind === 'reply' && !all.includes('\n') && !endsWithOffer(all);
  return isReport && hasFewTerms(all) ? 'In reply to proposes none' : undefined;
}

export function findUnclearRequest({ task, workspace }: TaskCheckContext): TaskProblem[] {
  const { text } = task;
  const request = text.request.trim();
  const report = (kind: TaskProblem['kind'], about: string, message: string, remedy: string): TaskProblem[] => {
    const projectKey = hashProblemKey(kind, ['request', about, text.request]);
    const place = { part: 'instruction', section: 'request' } as const;
    return [createTaskProblem(kind, ['request', about], { projectKey, message, remedy, place })];
  };
  const unclear = (says: string): TaskProblem[] =>
    report(
      'unclear-request',
      `${request}\n${says}`,
      `A stranger could not tell what is wanted: the request “${oneLine(request, 60)}” ${says}.`,
      'Reword the request so that it says what to do, or quote what it points to under In reply to.',
    );

  // The author's Requirements, an image, a selection or a file that the request names may each say the rest.
  const namesFile = findMentions(request, createPathFinder(workspace)).some(({ paths }) => paths.length > 0);
  const hasMaterial = taskPart(task, 'attachments').entries.size > 0 || text.environment.includes('```');
  if (text.requirements.trim() !== '' || hasMaterial) return [];
  const [command] = SLASH_COMMAND.exec(request) ?? [];
  if (command && !namesFile && hasFewTerms(request.slice(command.length)))
    return unclear('is a command whose text the task does not hold');
  if (LONE_FILE.test(request) && text.inReplyTo.trim() === '')
    return unclear('names a file, but not what to do with it');
  if (namesFile) return [];

  const label = findUnlistedLabel(text);
  if (label) return unclear(`names item ${label.mark} of a list that the task does not hold`);
  if (text.inReplyTo.trim() !== '') {
    const reason = isBare(request) ? whyQuotesFallShort(text) : undefined;
    return reason ? unclear(`names no work, and ${reason}`) : [];
  }
  const { size } = listOwnTerms(request);
  if (isAcceptance(request) && (size <= 1 || (extractTopic(request).terms.size <= 2 && request.length < 40))) {
    const what = 'something that the agent had proposed';
    const message = `The request refers to ${what}, which the task does not hold.`;
    return report('absent-reference', what, message, 'Quote the proposal under In reply to.');
  }
  const isPointer =
    (size <= 1 && opensWithPronoun(request) && !/\d/.test(request)) ||
    (size <= MAX_POINTER_TERMS && AGENTS_PAST.test(request));
  if (isPointer) return unclear('points to something that the instruction does not hold');
  const namesNoWork = isBare(request) || /^[a-z]+\W*$/i.test(request);
  return namesNoWork ? unclear('names no work, and nothing else in the instruction does') : [];
}

const squeeze = (text: string): string => text.replace(/\s+/g, '');

/** The lines that the delivery adds and that could not be copied from the files that it changes. */
function listNewLines({ task, workspace }: TaskCheckContext, part: 'original' | 'reference'): string[] {
  const delivery = taskPart(task, part);
  const paths = diffFolders(workspace, delivery).flatMap(({ path }) => (isGenerated(path) ? [] : path));
  const readLines = (folder: typeof workspace): string[] =>
    paths.flatMap((path) => (readSearchableFile(folder, path) ?? '').split('\n').map(squeeze));
  const known = new Set(readLines(workspace));
  return [...new Set(readLines(delivery))].filter((line) => line.length >= MIN_LINE_LENGTH && !known.has(line));
}

/** Compares the instruction with the reference, or else with what the recorded agent delivered. */
export function findGivenSolution(
  context: TaskCheckContext,
  told = instructionPassages(context.task.text),
): TaskProblem[] {
  const { parts } = context.task;
  const part = parts.reference ? 'reference' : 'original';
  if (!parts[part]) return [];
  const lines = listNewLines(context, part);
  const size = (some: string[]): number => some.reduce((sum, line) => sum + line.length, 0);
  const passages = told.map(({ place, text: said }) => {
    const squeezed = squeeze(said);
    return { place, given: lines.filter((line) => squeezed.includes(line)) };
  });
  const given = [...new Set(passages.flatMap((passage) => passage.given))];
  const [fullest] = passages.sort((a, b) => size(b.given) - size(a.given));
  if (!fullest || size(given) < Math.max(MIN_GIVEN_CHARACTERS, size(lines) * MIN_GIVEN_SHARE)) return [];
  const author = part === 'reference' ? 'the reference' : 'the recorded agent';
  const share = `${given.length} of the ${count(lines.length, 'line')} that ${author} added`;
  const { part: teller } = fullest.place;
  const where = teller === 'instruction' ? `, most of all in ${describeProblemLocation(fullest.place)}` : '';
  return [
    createTaskProblem('leaked-solution', teller === 'instruction' ? given : [teller, given], {
      message: `The ${teller} hands over the solution: it spells out ${share}${where}.`,
      remedy: 'Say what is wanted in place of the code, or cut at the request that asked for it.',
      place: fullest.place,
    }),
  ];
}
