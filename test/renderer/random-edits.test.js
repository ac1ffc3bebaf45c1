// Two windows and the command line change one task at random. The windows are the page's own autosave, without a screen.
import { expect, it, onTestFinished, vi } from 'vitest';
import {
  addRubricItem,
  parseRubric,
  removeRubricItem,
  setItemField,
} from '../../src-main/features/grading/shared/rubric-text';
import { smallStudy } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { serve } from '../support/page.js';

const STEPS = 150;

function createRandom(seed) {
  let state = seed;
  const below = (limit) => Math.floor(((state = (state * 48271) % 2147483647) / 2147483647) * limit);
  return { below, pick: (list) => list[below(list.length)] };
}

/** Every word that an edit types is a mark of its own, such as `m12x`. */
const listMarks = (value) => JSON.stringify(value).match(/m\d+x/g) ?? [];

/** `shown` is what its screen shows, which lags behind the library until `refresh`. Saves are sent only on demand. */
async function openWindow(url, id) {
  vi.resetModules();
  vi.stubGlobal('location', new URL(url));
  vi.stubGlobal('window', { setTimeout: () => undefined });
  vi.stubGlobal('addEventListener', () => undefined);
  const { api } = await import('../../src-renderer/rpc/client');
  const { queryClient } = await import('../../src-renderer/rpc/queries');
  const saves = await import('../../src-renderer/rpc/saves');
  const { taskQueries } = await import('../../src-renderer/features/tasks/queries');
  const { taskTextSaves } = await import('../../src-renderer/features/tasks/autosave');
  const query = taskQueries.get({ id });
  const refresh = () => queryClient.fetchQuery({ ...query, staleTime: 0, gcTime: Infinity }).catch(() => undefined);
  const shown = () =>
    taskTextSaves.selectUnsaved(id)(saves.useSaves.getState()) ?? queryClient.getQueryData(query.queryKey).text;
  await refresh();
  return {
    api,
    saves,
    refresh,
    shown,
    edit: (fields) => taskTextSaves.edit(id, shown(), (text) => ({ ...text, ...fields })),
  };
}

/** Adds, extends or removes one statement, item or line. */
function changeAtRandom(text, mark, { below, pick }) {
  const lines = text.requirements.split('\n');
  const { items } = parseRubric(text.rubric).value;
  const { background, rubric } = text;
  const [list, add, extend, remove] = pick([
    [
      background,
      () => ({ background: [...background, { text: mark, requests: [] }] }),
      (at) => ({ background: background.with(at, { ...background[at], text: `${background[at].text} ${mark}` }) }),
      (at) => ({ background: background.toSpliced(at, 1) }),
    ],
    [
      items,
      () => ({
        rubric: addRubricItem(rubric, {
          text: mark,
          source: 'norm',
          dimension: 'constraint',
          check: { kind: 'person' },
        }),
      }),
      (at) => ({ rubric: setItemField(rubric, at, ['text'], `${items[at].text} ${mark}`) }),
      (at) => ({ rubric: removeRubricItem(rubric, at) }),
    ],
    [
      lines,
      (at) => ({ requirements: lines.toSpliced(at, 0, mark).join('\n') }),
      (at) => ({ requirements: lines.with(at, `${lines[at]} ${mark}`).join('\n') }),
      (at) => ({ requirements: lines.toSpliced(at, 1).join('\n') }),
    ],
  ]);
  return (list.length < 2 ? add : pick([add, extend, extend, extend, remove]))(below(list.length));
}

it.each([1, 2])('loses nothing that was acknowledged, with seed %i', async (seed) => {
  onTestFinished(() => vi.unstubAllGlobals());
  const random = createRandom(seed * 7919);
  const user = newUser();
  const { id } = await user.json('cut', smallStudy().log, '--at', 2);
  const { url } = await serve(user);
  const windows = [await openWindow(url, id), await openWindow(url, id)];
  const typed = [];
  // A mark may go only if someone who had it on screen removed it, or chose the other side of a conflict.
  const givenUp = new Set();
  const giveUp = (lost, kept) => listMarks(lost).forEach((mark) => listMarks(kept).includes(mark) || givenUp.add(mark));
  let conflicts = 0;

  async function save({ saves }) {
    await saves.saveNow().catch(() => undefined);
    for (let conflict; (conflict = saves.useSaves.getState().conflict); conflicts++) {
      const [keep, other] = random.pick([
        ['mine', 'theirs'],
        ['theirs', 'mine'],
      ]);
      for (const sides of conflict.conflicts) giveUp(sides[other], sides[keep]);
      // A choice takes a moment, in which the other window may save too.
      if (random.below(2))
        await windows
          .find((one) => one.saves !== saves)
          .saves.saveNow()
          .catch(() => undefined);
      await saves.saveResolvingConflict(keep).catch(() => undefined);
    }
    expect(saves.useSaves.getState().failure).toBeUndefined();
  }
  function type(window) {
    const before = window.shown();
    const mark = `m${typed.length}x`;
    window.edit(changeAtRandom(before, mark, random));
    giveUp(before, window.shown());
    typed.push(mark);
    if (!listMarks(window.shown()).includes(mark)) givenUp.add(mark);
  }
  async function typeWhileSaving(window) {
    const saving = window.saves.saveNow().catch(() => undefined);
    await Promise.resolve();
    type(window);
    await saving;
  }

  for (let step = 1; step <= STEPS; step++) {
    const window = random.pick(windows);
    if (step % 30 === 0) {
      const mark = `m${typed.length}x`;
      typed.push(mark);
      await user.json('task', 'background', id, '--add', mark);
    } else await random.pick([type, type, type, save, typeWhileSaving, ({ refresh }) => refresh()])(window);
  }
  for (const window of [...windows, ...windows]) await save(window);

  const { text } = await windows[0].api.tasks.get({ id });
  expect(typed.filter((mark) => !givenUp.has(mark) && !listMarks(text).includes(mark))).toEqual([]);
  expect(parseRubric(text.rubric).problems).toEqual([]);
  expect([conflicts > 0, typed.length - givenUp.size > 20]).toEqual([true, true]);
});
