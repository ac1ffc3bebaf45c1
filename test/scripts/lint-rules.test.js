import fs from 'node:fs';
import { expect, it } from 'vitest';
import { findFolderCycle } from '../../scripts/lint/folder-cycles.js';
import { FEATURES, findLayerProblem } from '../../scripts/lint/layers.js';
import { ROOT } from '../support/files.js';

const MAIN = 'src-main/features';

it.each([
  [`${MAIN}/tasks/store.ts`, `${MAIN}/rollouts/store.ts`, /comes before/],
  ['src-main/platform/jobs.ts', 'src-main/rpc/engine.ts', /comes before/],
  ['src-renderer/ui/Button.tsx', 'src-renderer/features/tasks/queries.ts', /comes before/],
  ['src-renderer/features/tasks/queries.ts', `${MAIN}/tasks/store.ts`, /runs in the page/],
  [`${MAIN}/tasks/shared/task.ts`, 'node:fs', /runs in the page/],
  [`${MAIN}/replay/replay.ts`, `${MAIN}/sessions/formats/pi/reader.ts`, /log format/],
  [`${MAIN}/grading/grade.ts`, 'src-main/platform/library/library.ts', /no library/],
  [`${MAIN}/tasks/commands/index.ts`, `${MAIN}/tasks/store.ts`, /calls routes/],
  [`${MAIN}/unknown/store.ts`, 'src-main/lib/errors.ts', /no place/],
  [`${MAIN}/tasks/store.ts`, 'electron', /Electron/],
])('does not let %s import %s', (from, to, problem) => {
  expect(findLayerProblem(from, to, {})).toMatch(problem);
});

it('lets a feature import an earlier one, and the page the type of the router', () => {
  expect(findLayerProblem(`${MAIN}/rollouts/store.ts`, `${MAIN}/tasks/store.ts`, {})).toBeUndefined();
  expect(findLayerProblem('src-renderer/rpc/client.ts', 'src-main/app/router.ts', { isType: true })).toBeUndefined();
  expect(findLayerProblem('src-renderer/rpc/client.ts', 'src-main/app/router.ts', {})).toMatch(/type/);
});

it('finds the import that would close a cycle between sibling folders', () => {
  const files = `${MAIN}/sessions/files/lines.ts`;
  const formats = `${MAIN}/sessions/formats/index.ts`;
  expect(findFolderCycle(formats, files)).toBeUndefined();
  expect(findFolderCycle(files, formats)).toMatch(/import each other/);
});

it('has one name for each feature, in the engine and the page', () => {
  expect(fs.readdirSync(`${ROOT}/${MAIN}`).sort()).toEqual(FEATURES.toSorted());
  expect(FEATURES).toEqual(expect.arrayContaining(fs.readdirSync(`${ROOT}/src-renderer/features`)));
});
