import { describe, expect } from 'vitest';
import { MIGRATIONS } from '../../src-main/app/migrations';
import { importLog } from '../../src-main/features/sessions/store/import-log';
import { searchSessions } from '../../src-main/features/sessions/store/search';
import { NO_PROGRESS } from '../../src-main/lib/progress';
import { openLibrary } from '../../src-main/platform/library/library';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith } from '../support/files.js';
import { ending, textWith } from './support.js';

const SYNTAX = [
  ' AND ',
  ' OR ',
  ' NOT ',
  'NEAR(',
  'request:',
  '^',
  '"',
  '""',
  '\0',
  '\ud800',
  'ß',
  'İ',
  '学',
  '\u0301',
];

export function fuzzSearch(holds) {
  describe('search', () => {
    const library = openLibrary(folderWith(), MIGRATIONS);
    let serial = 0;

    holds('takes any characters', 150, [textWith(SYNTAX)], (query) => {
      expect(ending(() => searchSessions(library, query, 5)).length).toBeLessThanOrEqual(5);
    });

    holds('finds a request by its own text', 10, [textWith(SYNTAX)], async (text) => {
      const id = `mark${serial++}x`;
      const imported = await importLog(library, new ClaudeLog({ id }).request(`${id} ${text}`).save(), NO_PROGRESS);
      expect(searchSessions(library, `${id} ${text}`, 5)).toMatchObject([{ session: imported.id, request: 1 }]);
    });
  });
}
