// Parts of a task as text for a terminal.
import { indent } from '../../../cli/terminal';
import { withCitation } from '../shared/instruction';
import type { BackgroundStatement } from '../shared/task';

export const statementBullet = (statement: BackgroundStatement): string =>
  indent(`- ${withCitation(statement).replaceAll('\n', '\n  ')}`, '  ');

export const unrecoveredWarning = (path: string): string => `${path} changed in it, but replay could not recover how.`;
