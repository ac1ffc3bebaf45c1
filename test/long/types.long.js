import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { router } from '../../src-main/app';
import { expectScriptToWork, outputOf, typeCheck } from '../hosts/scripts/support.js';
import { CLI } from '../support/cli.js';
import { folderWith, ROOT } from '../support/files.js';

test("the package's types are the router's own, input for input and answer for answer", () => {
  const source = JSON.stringify(path.join(ROOT, 'src-main/hosts/scripts/main'));
  const project = folderWith({
    'same.ts': `
      import type { Cutpoint as Written } from './written';
      import type { Cutpoint as Inferred } from ${source};
      // A stream is written as the plainer type that it extends.
      type Plain<T> = T extends AsyncIterable<infer Item> ? Item[] : T;
      type Shape<T> = T extends (...given: infer Given) => Promise<infer Answer>
        ? { input: Given[0]; answer: Plain<Answer> }
        : { [Name in keyof T]: Shape<T[Name]> };
      declare const written: Shape<Written['api']>, inferred: Shape<Inferred['api']>;
      export const both: [typeof written, typeof inferred] = [inferred, written];`,
  });
  outputOf(process.execPath, [path.join(ROOT, 'scripts/build-types.js'), path.join(project, 'written.d.ts')]);
  fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(project, 'node_modules'));
  typeCheck(project, { extends: path.join(ROOT, 'tsconfig.json'), include: ['same.ts'] });
});

test('a script type-checks and runs against the built package, whose types have every route', () => {
  const project = folderWith({
    'node_modules/cutpoint/package.json': fs.readFileSync(path.join(ROOT, 'package.json')),
  });
  const out = path.join(project, 'node_modules/cutpoint/out');
  fs.mkdirSync(out);
  fs.symlinkSync(path.dirname(CLI), path.join(out, 'main'));
  outputOf(process.execPath, [path.join(ROOT, 'scripts/build-types.js'), path.join(out, 'index.d.ts')]);
  expectScriptToWork(project, { PATH: process.env.PATH, HOME: folderWith() });

  const routesIn = (part) => ('~orpc' in part ? 1 : Object.values(part).reduce((sum, one) => sum + routesIn(one), 0));
  expect(fs.readFileSync(path.join(out, 'index.d.ts'), 'utf8').match(/: Call</g)).toHaveLength(routesIn(router));
});
