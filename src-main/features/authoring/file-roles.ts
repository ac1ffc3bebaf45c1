// Tells a project's tests from its code, by their paths.
import { isGenerated } from '../../platform/secrets/source-code';
import { isUsualTestPath } from '../grading/test-runners/restore';

const PROGRAM = /\.(?:py|go|rs|[cm]?[jt]sx?|sh|rb|java|kt|swift|cs|php|[ch](?:pp)?|cc|vue|svelte)$/;
const TEST_SUPPORT = /(?:^|\/)(?:conftest\.py$|__init__\.py$|(?:testdata|fixtures?|__\w+__|helpers?|support)\/)/;

/** A file that a test runner would run, and not a fixture or a helper beside it. */
export const isTestFile = (path: string): boolean =>
  PROGRAM.test(path) && isUsualTestPath(path) && !TEST_SUPPORT.test(path);

export const isCodeFile = (path: string): boolean => PROGRAM.test(path) && !isUsualTestPath(path) && !isGenerated(path);
