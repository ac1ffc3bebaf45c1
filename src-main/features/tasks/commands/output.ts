// Parts of a task as text for a terminal.
import { indent } from '../../../cli/terminal';
import { describeCitation } from '../../../model/instruction';
import type { Statement } from '../../../model/task';

export const withCitation = ({ text, requests }: Statement): string =>
  requests.length > 0 ? `${text} (${describeCitation(requests)})` : text;

export const statementBullet = (statement: Statement): string =>
  indent(`- ${withCitation(statement).replaceAll('\n', '\n  ')}`, '  ');

export const unrecoveredWarning = (path: string): string => `${path} changed in it, but replay could not recover how.`;
