import { expect, test } from 'vitest';
import { listImageSteps } from '../../../src-main/features/rollouts/harbor/image';
import { chooseImageTag } from '../../../src-main/features/rollouts/harbor/image-tags';
import { scanFolder } from '../../../src-main/platform/folders/scan';
import { folderWith } from '../../support/files.js';

const imageFor = (files, more) => listImageSteps({ workspace: scanFolder(folderWith(files)), commands: [], ...more });
const imagesIn = ({ steps }) => steps.flatMap((step) => /^(?:FROM |COPY --from=)(\S+)/.exec(step)?.[1] ?? []);

test.each([
  ['python', '3.11.9', '3.11.9'],
  ['python', '>=3.9', '3.12'],
  ['python', '>=3.13', '3.13'],
  ['python', '>=3.9, <3.12', '3.11'],
  ['python', '==3.10.*', '3.10'],
  ['python', '~=3.10.2', '3.10'],
  ['python', '~=3.10', '3.12'],
  ['python', '>=3.8,!=3.12.*', '3.13'],
  ['python', 'pypy3.10', undefined],
  ['node', '20.x', '20'],
  ['node', '^18.17.0 || ^20.3.0', '20'],
  ['node', '>=22.12.0', '22'],
  ['node', '>=23', '24'],
  ['node', '>=18 <22', '20'],
  ['node', 'lts/*', '22'],
  ['go', '1.24.3', '1.24.3'],
  ['go', '1.13', '1.26'],
])('%s %s gets the tag %s', (language, version, tag) => {
  expect(chooseImageTag(language, version)).toBe(tag);
});

test.each([
  [{ 'go.mod': 'module a\n\ngo 1.24.3\n' }, ['golang:1.24.3', 'node:22-slim']],
  [{ 'package.json': '{}', '.nvmrc': 'v24\n' }, ['node:24']],
  [{ 'package.json': '{}', '.nvmrc': '18\n' }, ['node:18', 'node:22-slim']],
  [{ 'Cargo.toml': '[package]\nrust-version = "1.60"\n' }, ['rust:1', 'node:22-slim']],
  [
    { 'requirements.txt': '', '.python-version': '3.11', 'server/go.mod': 'module a\ngo 1.23\n' },
    ['python:3.11', 'golang:1.23', 'node:22-slim'],
  ],
  [{ 'notes.md': '' }, ['python:3.12', 'node:22-slim']],
])('a project with %j gets %j', (files, images) => {
  expect(imagesIn(imageFor(files))).toEqual(images);
});

test('what only a check calls is installed too, or else named', () => {
  const image = imageFor({ 'main.go': '' }, { commands: ['go run main.go | jq .', 'pnpm --version'] });
  expect(imagesIn(image)).toEqual(['golang:1.26', 'node:22-slim']);
  expect(image.steps).toContainEqual(expect.stringContaining('pnpm@'));
  expect(image.warnings).toEqual([expect.stringMatching(/--image.*: jq\.$/)]);
});

test("a package manager that the set-up takes for granted is installed at the project's version", () => {
  const files = { 'package.json': '{"packageManager": "pnpm@9.15.0"}', 'pnpm-lock.yaml': '' };
  expect(imageFor(files, { setup: 'pnpm install' }).steps).toContainEqual(expect.stringContaining('pnpm@9.15.0'));
});
