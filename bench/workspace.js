// Writing a stored workspace out, beside `cp -r` of the same files.
import fs from 'node:fs';
import path from 'node:path';
import { createServer } from 'vite';
import { writeBigLog } from './big-log.js';
import { inScratch, inTurns, run } from './measure.js';

export async function measureWriting() {
  const root = path.resolve(import.meta.dirname, '..');
  const vite = await createServer({
    root,
    configFile: false,
    logLevel: 'error',
    server: { middlewareMode: true, ws: false, watch: null },
    optimizeDeps: { noDiscovery: true },
  });
  const source = (name) => vite.ssrLoadModule(`/src-main/${name}.ts`);
  return inScratch(async (folder, env) => {
    const [{ MIGRATIONS }, { openLibrary }, { loadFolder, storeFolder }, { scanFolder }, { writeEntries }] =
      await Promise.all(
        [
          'app/migrations',
          'platform/library/library',
          'platform/library/stored-folder',
          'platform/folders/scan',
          'platform/folders/write-folder',
        ].map(source),
      );
    const { project } = writeBigLog(folder, { bytes: 1, files: 10_000 });
    const library = openLibrary(env.CUTPOINT_LIBRARY, MIGRATIONS);
    const stored = await storeFolder(library.objects, scanFolder(project));
    library.db.close();
    // The time to make a file varies by half between rounds, so a steady median takes many.
    return inTurns(15, {
      copy: (round) => run('cp', ['-r', project, path.join(folder, `copy-${round}`)], env).time,
      async write(round) {
        const start = performance.now();
        const out = path.join(folder, `written-${round}`);
        const { objects, db } = openLibrary(env.CUTPOINT_LIBRARY, MIGRATIONS);
        writeEntries(await loadFolder(objects, stored), out);
        db.close();
        const time = performance.now() - start;
        if (fs.readdirSync(out, { recursive: true }).length < 10_000) throw new Error('Not every file was written.');
        return time;
      },
    });
  }).finally(() => vite.close());
}
