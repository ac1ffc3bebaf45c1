// Makes fixtures/renumbered: what Cutpoint 0.1.0 stored of a log whose requests have other numbers today.
// CUTPOINT_TEST_CLI has to name the cli.js of that release.
import fs from 'node:fs';
import path from 'node:path';
import { create } from 'tar';
import { renumberedLog } from '../test/support/renumbered-log.js';
import { cutpoint, folder, inFreshFolder } from './lib/release-fixture.js';
import { inRoot } from './lib/run.js';

const RUBRIC = `items:
  - id: manual
    text: There is a manual.
    source: contract
    dimension: completeness
    basis: { request: 3, quote: Add a manual }
    check: { kind: exists, path: docs.md }
`;

await inFreshFolder(async () => {
  const [{ id: session }] = await cutpoint('import', renumberedLog().save(folder));
  await cutpoint('workspace', 'drop', session, 'a.txt', '--at', '3');
  const { id: atTeammate } = await cutpoint('cut', session, '--at', '2');
  const { id } = await cutpoint('cut', session, '--at', '3');
  fs.writeFileSync(path.join(folder, 'rubric.yaml'), RUBRIC);
  await cutpoint('task', 'edit', id, '--rubric', 'rubric.yaml');
  await cutpoint('approve', id);
  await cutpoint('task', 'save', id, '--out', 'task');
  await cutpoint('suggest');
  await cutpoint('pack', session, '--out', 'session.cutpack');
  await cutpoint('export', id, '--no-judge', '--out', 'dataset');
  const [name] = fs.readdirSync(path.join(folder, 'dataset')).filter((entry) => /-[\da-f]{8,}$/.test(entry));
  const facts = { session, id, atTeammate, digest: name.split('-').at(-1) };
  fs.writeFileSync(path.join(folder, 'facts.json'), JSON.stringify(facts));
  const file = inRoot('fixtures/renumbered/0.1.0.tar.gz');
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const kept = ['library', 'task', 'session.cutpack', 'facts.json'];
  create({ file, cwd: folder, gzip: { level: 9 }, portable: true, sync: true }, kept);
});
