// Which requests make one piece of work, and which pieces were done twice.
import { expect, it } from 'vitest';
import { rankCuts, scoreWorkUnits } from '../../src-main/features/authoring/rank-cuts';
import { groupWorkUnits } from '../../src-main/features/authoring/work-units';
import { readLog } from '../../src-main/features/sessions/read';
import { ClaudeLog } from '../support/claude-log.js';

/** Each turn is a request, the files that the agent wrote, and its reply. */
function readTurns(turns) {
  const log = new ClaudeLog();
  const files = {};
  for (const [at, [request, written = {}, reply = 'Done.']] of turns.entries()) {
    log.request(request);
    for (const [name, text] of Object.entries(written)) {
      log.write(name, `${text}# ${at}\n`, { before: files[name] });
      files[name] = `${text}# ${at}\n`;
    }
    log.reply(reply);
  }
  return readLog(log.save());
}

const LOADER = { 'load.py': 'def load(): pass\n' };
const TABLE = { 'table.py': 'def table(): pass\n' };
const ASK = 'Add a loader that reads the survey answers from a CSV file and skips blank rows.';
const unit = (request, last = request, more = {}) => ({ request, last, goAheads: [], corrections: [], ...more });

it.each([
  [
    'a go-ahead belongs to the request that stated the work',
    [
      [ASK, {}, 'Shall I go ahead?'],
      ['yes', LOADER],
    ],
    [unit(1, 2, { goAheads: [2] })],
  ],
  [
    'a yes to something new that the agent offered opens a unit',
    [
      [ASK, LOADER, 'Done. Shall I add a table too?'],
      ['yes', TABLE],
    ],
    [unit(1), unit(2)],
  ],
  [
    'a yes to the answer to a question opens a unit',
    [
      ['Why is the import of the survey so slow?', {}, 'It reads the file twice. Shall I fix that?'],
      ['yes', LOADER],
    ],
    [unit(1), unit(2)],
  ],
  [
    'corrections of the same files belong to the work',
    [
      [ASK, LOADER],
      ['No, that is wrong.', LOADER],
      ['You forgot the header row.', LOADER],
      ['Write a table.', TABLE],
    ],
    [unit(1, 3, { corrections: [2, 3] }), unit(4)],
  ],
  [
    'a complaint about other files is other work',
    [
      [ASK, LOADER],
      ['That is wrong: the table has no header.', TABLE],
    ],
    [unit(1), unit(2)],
  ],
  [
    'a further wish for the same files is other work',
    [
      [ASK, LOADER],
      ['Now let it read JSON too.', LOADER],
    ],
    [unit(1), unit(2)],
  ],
])('%s', async (_, turns, units) => {
  expect(groupWorkUnits(await readTurns(turns))).toEqual(units);
});

async function rank(sessions) {
  const cuts = [];
  for (const [session, turns] of Object.entries(sessions))
    cuts.push(...scoreWorkUnits(await readTurns(turns)).map((cut) => ({ ...cut, session })));
  return rankCuts(cuts);
}

it('ranks work with tests above work without, and corrected work above both', async () => {
  const tested = (name) => ({ [`${name}.py`]: 'x = 1\n', [`tests/test_${name}.py`]: 'def test_x(): pass\n' });
  const ranked = await rank({
    plain: [[ASK, { ...LOADER, ...TABLE }]],
    tested: [['Add a plot.', tested('plot')]],
    corrected: [
      ['Add a report.', tested('report')],
      ['No, that is wrong.', tested('report')],
    ],
  });
  expect(ranked.map(({ session }) => session)).toEqual(['corrected', 'tested', 'plain']);
});

const code = (from) => ({
  'load.py': Array.from({ length: 20 }, (_, n) => `column_${from + n} = ${n + from}\n`).join(''),
});

it.each([
  ['the same request and work', ASK, code(0), 1],
  ['nearly the same request and work', `${ASK} Thanks.`, code(2), 1],
  ['the same request with other work', ASK, code(100), 0],
  ['the same lines for another request', 'Restore what the merge of the release branch deleted.', code(0), 0],
])('of two sessions with %s, marks the duplicates', async (_, request, written, duplicates) => {
  const ranked = await rank({ one: [[ASK, code(0)]], two: [[request, written]] });
  expect(ranked.filter(({ duplicate }) => duplicate)).toHaveLength(duplicates);
  expect(ranked[0].duplicate).toBeUndefined();
});
