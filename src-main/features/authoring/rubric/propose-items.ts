// Proposes rubric items without a model, from the Background's rules and the files that the request names.
import { oneLine } from '../../../lib/words';
import { diffFolders } from '../../../platform/folders/folder';
import type { Item } from '../../grading/shared/rubric';
import type { BackgroundStatement } from '../../tasks/shared/task';
import { type Task, taskPart } from '../../tasks/task';
import { citedRequestText, readSearchableFile } from '../check/context';
import { hasCue } from '../language/cues';
import { splitClauses, splitSentences, stripListMarker } from '../language/sentences';
import { containsQuote, countSharedTerms, extractTopic } from '../language/words';
import { createPathFinder, findMentions } from '../mentions';
import type { ProposedItem } from '../shared/drafts';

type Draft = ProposedItem['item'];
type Find = ReturnType<typeof createPathFinder>;

/** Quotes the rule itself if a source has it verbatim, and otherwise the user's sentence that is most like it. */
function findBasis(task: Task, rule: string, { text, requests }: BackgroundStatement): Item['basis'] {
  const file = /\(from (.+)\)$/.exec(text)?.[1];
  if (file && containsQuote(readSearchableFile(taskPart(task, 'workspace'), file) ?? '', rule))
    return { file, quote: rule };
  const quotedRequest = requests.findLast((request) => containsQuote(citedRequestText(task, request) ?? '', rule));
  if (quotedRequest !== undefined) return { request: quotedRequest, quote: rule };
  const { terms } = extractTopic(rule);
  const [nearest] = requests
    .flatMap((request) =>
      splitSentences(citedRequestText(task, request) ?? '').map((sentence) => ({ request, quote: sentence.text })),
    )
    .map((basis) => ({ basis, common: countSharedTerms(terms, extractTopic(basis.quote).terms) }))
    .sort((a, b) => b.common - a.common);
  return nearest?.common ? nearest.basis : undefined;
}

/** The paths that a sentence says to leave as they are. It may name others, as in "Edit a.py, but don't touch b.py". */
function findProtectedPaths(sentence: string, find: Find): string[] {
  const pathsIn = (text: string): string[] =>
    findMentions(text, find).flatMap(({ paths }) => (paths.length === 1 ? paths : []));
  const guarding = splitClauses(sentence).filter((clause) => hasCue('guarding', clause));
  if (guarding.length === 0 || hasCue('excepting', sentence)) return [];
  const named = guarding.flatMap(pathsIn);
  return named.length === 0 && pathsIn(sentence).length === 1 ? pathsIn(sentence) : named;
}

const unchangedItem = (path: string, source: Item['source'], basis: Item['basis']): Draft => ({
  text: `${path} is left as it was.`,
  source,
  dimension: 'constraint',
  basis,
  check: { kind: 'unchanged', path },
});

function proposeFromBackground(task: Task, find: Find): Draft[] {
  return task.text.background.flatMap((statement) => {
    const [first = '', ...list] = statement.text.replace(/ \(from [^()]+\)$/, '').split('\n');
    return (list.length > 0 ? list.map(stripListMarker) : [first]).filter(Boolean).flatMap((rule): Draft[] => {
      const basis = findBasis(task, rule, statement);
      const source = basis?.file ? 'anchored' : 'inherited';
      const guarded = findProtectedPaths(rule, find);
      if (guarded.length > 0) return guarded.map((path) => unchangedItem(path, source, basis));
      const text = `The delivery keeps to this: “${rule}”`;
      return [{ text, source, dimension: 'constraint', basis, check: { kind: 'judge' } }];
    });
  });
}

function proposeFromRequest(task: Task, find: Find): Draft[] {
  const { text, provenance, parts } = task;
  const request = provenance.cut?.request;
  const basis = (quote: string): Item['basis'] => (request === undefined ? undefined : { request, quote });
  const changes = parts.original && diffFolders(taskPart(task, 'workspace'), parts.original);
  const delivered = createPathFinder(taskPart(task, 'original'));
  const contract = (says: string, quote: string, check: Item['check']): Draft => ({
    text: says,
    source: 'contract',
    dimension: 'completeness',
    basis: basis(quote),
    check,
  });

  const drafts = findMentions(`${text.request}\n${text.inReplyTo}`, find).flatMap(
    ({ name, paths, toMake, sentence }): Draft[] => {
      const [path] = paths;
      if (path === undefined) {
        const made = delivered(name)[0] ?? (toMake ? name : undefined);
        return made === undefined ? [] : [contract(`${made} is delivered.`, sentence, { kind: 'exists', path: made })];
      }
      if (paths.length > 1) return [];
      if (findProtectedPaths(sentence, find).includes(path)) return [unchangedItem(path, 'contract', basis(sentence))];
      // A file may be named only to be read, which the recorded agent's work shows.
      const change = changes?.find((changed) => `${changed.path}/`.startsWith(`${path}/`));
      if (change?.change === 'removed' && change.path === path)
        return [contract(`${path} is gone.`, sentence, { kind: 'absent', path })];
      return change || !changes ? [contract(`${path} is changed.`, sentence, { kind: 'changed', path })] : [];
    },
  );
  const opening = splitSentences(text.request)[0]?.text;
  if (opening === undefined) return drafts;
  const asked = `The delivery does what was asked: “${oneLine(text.request, 200)}”`;
  return [{ ...contract(asked, opening, { kind: 'judge' }), dimension: 'correctness' }, ...drafts];
}

export function proposeItemsFromCues(task: Task): Draft[] {
  const find = createPathFinder(taskPart(task, 'workspace'));
  return [...proposeFromRequest(task, find), ...proposeFromBackground(task, find)];
}
