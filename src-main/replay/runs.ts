// Adds doubts from scanning opaque programs. Their scripts are files to estimate too, so the timeline has to be closed.
import { nameOf } from '../model/paths';
import { hasContent } from './belief';
import { getOrCompute } from './maps';
import { HOLE, isLiteral } from './shell/effects';
import { type Findings, scanRun } from './shell/scan';
import type { ReadCall } from './shell/steps';
import { reachOf, targetOf } from './shell/targets';
import { type Placed, SUSPICION } from './steps';
import { Sweeps } from './sweeps';
import { EVERYWHERE, LOG_END, type Timeline } from './timeline';

const MAX_SAME_NAME = 200;
/** Each holds the texts of its scripts. */
const MAX_CACHED_SCANS = 300;

export function addRunFindings(timeline: Timeline, calls: ReadCall[]): void {
  const { pathIndex } = timeline;
  const estimator = Sweeps.over(timeline);
  const versionsAt = (path: string, { seq }: Placed): string[] => {
    if (!pathIndex.isFile(path)) return [];
    const earlier = estimator.forward(path, seq);
    const settled = hasContent(earlier) && (estimator.doubtOf(path, earlier, seq)?.level ?? 0) < SUSPICION.pause;
    const bodies = [earlier?.body, settled ? undefined : estimator.backward(path, seq)?.body];
    return [...new Set(bodies.flatMap((body) => body?.text ?? []))];
  };

  /** Where the folder is not known, any file of that name may be the script. */
  const named = new Map<string, string[]>();
  const scriptsFor = (recorded: string): string[] => {
    if (isLiteral(recorded)) return [pathIndex.throughLinks(pathIndex.nameFor(recorded))];
    const target = targetOf(pathIndex, `${HOLE}/${nameOf(recorded)}`);
    if (!target || 'path' in target) return [];
    return getOrCompute(named, target.glob, () => pathIndex.matching(target.glob).slice(0, MAX_SAME_NAME));
  };

  const found: [ReadCall, Placed[], Findings][] = [];
  // The same line is often run hundreds of times, and gives the same findings while its scripts stay as they are.
  const cache = new Map<string, { findings: Findings; read: [string, string[]][] }>();
  for (const call of calls) {
    for (const { run, positions: at } of call.runs) {
      const place = at[0] as Placed;
      const key = JSON.stringify([run.cwd, run.argv, run.input, run.inputFile]);
      const same = ([path, texts]: [string, string[]]): boolean =>
        versionsAt(path, place).every((text) => texts.includes(text));
      let scan = cache.get(key);
      if (!scan?.read.every(same)) {
        const read: [string, string[]][] = [];
        const findings = scanRun(run, (recorded) => {
          const versions = scriptsFor(recorded).map((path): [string, string[]] => [path, versionsAt(path, place)]);
          read.push(...versions);
          return versions.flatMap(([, texts]) => texts);
        });
        if (cache.size >= MAX_CACHED_SCANS) cache.clear();
        cache.set(key, (scan = { findings, read }));
      }
      found.push([call, at, scan.findings]);
    }
  }

  for (const [call, at, { detaches, keepsTimes, writes, rewrites, formats, mentions }] of found) {
    const cause = detaches ? { ...call.cause, end: Infinity } : call.cause;
    const seqs = [...at.map(({ seq }) => seq), ...(detaches ? [timeline.seqAt(LOG_END)] : [])];
    const doubt = (paths: Set<string>, level: number): void => {
      for (const target of [...paths].flatMap((path) => targetOf(pathIndex, path) ?? [])) {
        // A folder that a program writes into holds other files too.
        const inFolder = 'path' in target && pathIndex.isFolder(target.path);
        for (const seq of seqs)
          timeline.doubts.add(target, { cause, seq, level: inFolder ? Math.min(level, SUSPICION.formatter) : level });
      }
    };
    if (detaches) {
      timeline.barriers.add(cause);
      for (const seq of seqs) timeline.doubts.add(EVERYWHERE, { cause, seq, level: SUSPICION.command });
    }
    for (const path of keepsTimes) timeline.keeper(cause, reachOf(pathIndex, path));
    doubt(new Set([...writes, ...[...keepsTimes].filter(isLiteral)]), SUSPICION.writer);
    doubt(new Set([...rewrites].filter((path) => pathIndex.isFile(pathIndex.nameFor(path)))), SUSPICION.writer);
    doubt(formats, SUSPICION.formatter);
    doubt(mentions, SUSPICION.mention);
  }
}
