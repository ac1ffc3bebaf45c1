// Tests that the request gave no cause for, however they are written.
import { baseName } from '../../../lib/paths';
import { listWrittenLines, type RequestWork } from '../../authoring/request-work';
import { type ChangedFile } from '../source/changed-file';
import { listAddedLines, type TestCase } from '../source/test-cases';
import { createCoverageMeasure, POINTED_TO, SPELLED_OUT } from './told';
import { namesChangedCode } from './given';

const BRINGS_WORK = /\bgit (?:-C \S+ )?(?:merge|rebase|cherry-pick|pull|checkout|switch|stash|reset|apply|am)\b/;
const WORD = /[\w$][\w$./-]{2,}/g;

/** The new tests that a merge or another branch brought in while the agent worked. */
export function listBroughtTests(cases: TestCase[], work: RequestWork): TestCase[] {
  if (!work.commands.some((command) => BRINGS_WORK.test(command))) return [];
  const written = [...work.edits.flatMap(listWrittenLines), ...work.commands].join('\n');
  const isEdited = ({ path }: ChangedFile): boolean => work.files.has(path) || written.includes(baseName(path));
  return cases.filter(({ isNew, existed, name, file }) => isNew && !(existed ? isEdited(file) : written.includes(name)));
}

/** Whether the agent is told why an existing test now expects something else: by a word that is new in it, or its name. */
export function isChangeTold(test: TestCase, told: string): boolean {
  const { file, name } = test;
  const added = listAddedLines(test).flatMap((at) => file.lines[at]?.match(WORD) ?? []);
  const words = added.flatMap((word) => [word, ...word.split('.')]).filter((word) => word.length > 2);
  return (
    words.some((word) => !file.before.includes(word) && told.includes(word)) ||
    (name !== '' && createCoverageMeasure(told)(name) >= SPELLED_OUT)
  );
}

/** False for a request such as "review this and fix what you find", whose tests only the outcome explains. */
export function isAskedFor(cases: TestCase[], code: ChangedFile[], brief: string): boolean {
  const measure = createCoverageMeasure(brief);
  const pointedTo = cases.filter(({ name }) => name !== '' && measure(name) > POINTED_TO);
  return pointedTo.length * 3 >= cases.length || namesChangedCode(brief, code);
}
