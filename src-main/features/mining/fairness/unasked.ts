// Tests that the request gave no cause for, however they are written.
import { baseName } from '../../../lib/paths';
import { mean } from '../../../lib/statistics';
import { listWrittenLines, type RequestWork } from '../../authoring/request-work';
import { type ChangedFile } from '../source/changed-file';
import { listAddedLines, type TestCase } from '../source/test-cases';
import { createCoverageMeasure } from './told';
import { namesChangedCode } from './given';

const BRINGS_WORK = /\bgit (?:-C \S+ )?(?:merge|rebase|cherry-pick|pull|checkout|switch|stash|reset|apply|am)\b/;
/** A test's name also has words of its own, such as that of its group. */
const MIN_MEAN_COVERAGE = 0.4;
const WORD = /[\w$][\w$./-]{2,}/g;

/** The new tests that a merge, another branch or another session brought in while the agent worked. */
export function listBroughtTests(cases: TestCase[], work: RequestWork): TestCase[] {
  const written = [...work.edits.flatMap(listWrittenLines), ...work.commands].join('\n');
  const isEdited = ({ path }: ChangedFile): boolean => work.files.has(path) || written.includes(baseName(path));
  const usesGit = work.commands.some((command) => BRINGS_WORK.test(command));
  return cases.filter(({ isNew, existed, name, file }) => {
    // A command can change existing tests in files that it does not name.
    if (existed) return isNew && usesGit && !isEdited(file);
    return isNew && !(usesGit ? written.includes(name) : isEdited(file));
  });
}

/** Whether the agent is told why an existing test now expects something else: by a word that is new in it. */
export function isChangeTold(test: TestCase, told: string): boolean {
  const { file } = test;
  const added = listAddedLines(test).flatMap((at) => file.lines[at]?.match(WORD) ?? []);
  const words = added.flatMap((word) => [word, ...word.split('.')]).filter((word) => word.length > 2);
  return words.some((word) => !file.before.includes(word) && told.includes(word));
}

/** False for a request such as "review this and fix what you find", whose tests only the outcome explains. */
export function isAskedFor(cases: TestCase[], code: ChangedFile[], brief: string): boolean {
  const measure = createCoverageMeasure(brief);
  const added = cases.filter(({ existed }) => !existed);
  const shares = (added.length > 0 ? added : cases).map(({ name }) => (name === '' ? 0 : measure(name)));
  return mean(shares) >= MIN_MEAN_COVERAGE || namesChangedCode(brief, code);
}
