import { expect, it } from 'vitest';
import { findLaterCommitProblem } from '../../src-main/features/authoring/check/future-leaks';

const COMMIT = { oid: 'a'.repeat(40), type: 'commit', bytes: Buffer.from('committer A <a@b> 1700000000 +0000\n') };
const findMessage = (time) => findLaterCommitProblem({ task: { provenance: { cut: { time } } } }, COMMIT)?.message;

it('says that a commit was made after the cut only if the log dates the cut', () => {
  expect(findMessage('2024-01-01T00:00:00.000Z')).toBeUndefined();
  expect(findMessage('2023-01-01T00:00:00.000Z')).toContain('was made after the cut');
  expect(findMessage('1970-01-01T00:00:00.007Z')).toContain('the log holds no times');
});
