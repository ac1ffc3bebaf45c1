// Whether an instruction speaks of what a test checks, going by the test's name, and how a test is put into words.
import { memoize } from '../../../lib/memoize';
import { splitSentences } from '../../authoring/language/sentences';
import { countSharedTerms, extractTopic } from '../../authoring/language/words';
import { readComment } from '../source/declarations';
import { isResultOfCase, type TestCase } from '../source/test-cases';

/** The share of the terms in a test's name that a text has if it spells the test out, and if it only points to it. */
const SPELLED_OUT = 0.75;
export const POINTED_TO = 0.5;
const MAX_COMMENT_LENGTH = 400;
const MAX_CACHED_NAMES = 1000;

/** A test's own name as words. A title that is only an identifier names the code under test, and stays. */
function toWords(name: string): string {
  if (name.includes(' ') || !/^[Tt]est|_/.test(name)) return name;
  return name
    .replace(/^[Tt]est_?/, '')
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|_+/g, ' ')
    .replaceAll('/', ': ');
}

/** A runner's id of a test as words, without its file or package. */
export function describeTest(id: string): string {
  const [first = '', ...names] = id.replace(/\[.*\]$/, '').split(/ > |::/);
  return (names.length > 0 ? names : first.split('.').slice(1)).map(toWords).join(': ').trim();
}

const listTerms = (text: string): Set<string> => extractTopic(text.replace(/(?<=[a-z\d])(?=[A-Z])|_/g, ' ')).terms;

const listNameTerms = memoize(MAX_CACHED_NAMES, (name: string) => listTerms(toWords(name)));

/** Returns a measure of how much of a test's name the text has, from 0 to 1. */
export function createCoverageMeasure(text: string): (name: string) => number {
  const known = listTerms(text);
  return (name) => {
    const terms = listNameTerms(name);
    return terms.size === 0 ? 1 : countSharedTerms(terms, known) / terms.size;
  };
}

/** The opening sentences of what the test's author says of it. */
function readPurpose(test: TestCase): string {
  const [paragraph = ''] = readComment(test.file, test.block).split('\n\n');
  const text = paragraph.replace(/\s+/g, ' ').replace(`${test.name} `, 'The test ');
  const sentences = splitSentences(text).map((sentence) => sentence.text);
  const kept = sentences.filter((_, at) => sentences.slice(0, at + 1).join(' ').length <= MAX_COMMENT_LENGTH);
  return /\p{L}{2} \p{L}+ \p{L}|\p{sc=Han}/u.test(text) ? kept.join(' ') : '';
}

/** What the tests check and the instruction does not spell out, in the words of their names and comments. */
export function listUntoldBehaviour(ids: string[], cases: TestCase[], brief: string): string[] {
  // A long instruction has most words somewhere, so one line has to have them together.
  const measures = brief.split('\n').filter(Boolean).map(createCoverageMeasure);
  const leaves = ids.filter((id) => !ids.some((other) => other.startsWith(`${id}/`)));
  const explained = new Set<TestCase | undefined>();
  const lines = new Map<string, string>();
  for (const id of leaves) {
    const name = describeTest(id);
    if (lines.has(name) || measures.some((measure) => measure(name) >= SPELLED_OUT)) continue;
    const test = cases.find((one) => isResultOfCase(id, one));
    const purpose = test && !explained.has(test) ? readPurpose(test) : '';
    explained.add(test);
    lines.set(name, purpose ? `${name}. ${purpose}` : name);
  }
  return [...lines.values()];
}
