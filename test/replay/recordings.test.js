// Real agents' logs against the folder that was measured before each request.
import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { openReplay } from '../support/replay.js';
import { readLog } from '../../src-main/features/sessions/read';
import { RECORDINGS, unpackRecording } from '../support/files.js';

const hashOf = ({ entry }) => entry && createHash('sha256').update(entry.content.read()).digest('hex');

describe('the recordings', () => {
  const total = { files: 0, identical: 0, verified: 0, extra: 0, whole: 0 };

  it.each(RECORDINGS)('%s has no falsely verified file, with the project or without', async (name) => {
    const { log, project, truth } = unpackRecording(name);
    const session = await readLog(log);
    for (const folder of [project, undefined]) {
      const replay = openReplay(session, { project: folder });
      const unmatched = [...session.requests];
      for (const { text, logged_text: logged, files: real } of truth.requests) {
        const [{ n }] = unmatched.splice(
          unmatched.findIndex((request) => [text, logged].includes(request.text)),
          1,
        );
        const written = replay.at(n).files.filter(({ entry }) => entry);
        const right = written.filter((file) => hashOf(file) === real[file.path]);
        const verified = written.filter(({ certainty }) => certainty === 'verified');
        expect(verified.filter((file) => !right.includes(file)).map(({ path }) => `${path} at ${n}`)).toEqual([]);
        if (!folder) continue;
        total.files += Object.keys(real).length;
        total.identical += right.length;
        total.verified += verified.length;
        total.extra += written.filter(({ path }) => !real[path]).length;
        total.whole += Number(right.length === written.length && right.length === Object.keys(real).length);
      }
    }
  });

  it('are replayed as well as the manual says', () => {
    expect(total.files).toBe(3257);
    expect(total.identical / total.files).toBeGreaterThan(0.958);
    expect(total.verified / total.files).toBeGreaterThan(0.54);
    expect(total.whole).toBeGreaterThanOrEqual(87);
    expect(total.extra).toBeLessThanOrEqual(3);
  });
});
