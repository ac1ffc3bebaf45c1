// Adds doubts from scanning opaque programs. Their scripts are files to estimate too, so the timeline has to be closed.
import { getOrCompute } from '../../lib/maps';
import { baseName } from '../../lib/paths';
import { hasContent } from './estimate/estimate';
import { FileEstimator } from './estimate/estimator';
import { DOUBT, type Sequenced } from './evidence/steps';
import type { ParsedCommand } from './shell/command-steps';
import { HOLE, isLiteral } from './shell/effects';
import { type ScanFindings, scanOpaqueRun } from './shell/scan-program';
import { backdatingTarget, toPathTarget } from './shell/targets';
import { EVERYWHERE, LOG_END, type Timeline } from './timeline';

const MAX_SAME_NAME = 200;
/** Each holds the texts of its scripts. */
const MAX_CACHED_SCANS = 300;

export function addScriptFindings(timeline: Timeline, calls: ParsedCommand[]): void {
  const { pathIndex } = timeline;
  const estimator = FileEstimator.create(timeline);
  const versionsAt = (path: string, { seq }: Sequenced): string[] => {
    if (!pathIndex.isFile(path)) return [];
    const earlier = estimator.forward(path, seq);
    const settled = hasContent(earlier) && (estimator.doubtSince(path, earlier, seq)?.level ?? 0) < DOUBT.pause;
    const first = earlier?.body?.text;
    const second = settled ? undefined : estimator.backward(path, seq)?.body?.text;
    return (second === first ? [first] : [first, second]).filter((text) => text !== undefined);
  };

  /** Where the folder is not known, any file of that name may be the script. */
  const named = new Map<string, string[]>();
  const scriptsFor = (recorded: string): string[] => {
    if (isLiteral(recorded)) return [pathIndex.resolveLinks(pathIndex.nameFor(recorded))];
    const target = toPathTarget(pathIndex, `${HOLE}/${baseName(recorded)}`);
    if (!target || 'path' in target) return [];
    return getOrCompute(named, target.glob, () => pathIndex.matching(target.glob).slice(0, MAX_SAME_NAME));
  };

  const found: [ParsedCommand, Sequenced[], ScanFindings][] = [];
  // The same line is often run hundreds of times, and gives the same findings while its scripts stay as they are.
  const cache = new Map<string, { findings: ScanFindings; read: [string, string[]][] }>();
  for (const call of calls) {
    for (const { run, positions: at } of call.runs) {
      const place = at[0] as Sequenced;
      const key = JSON.stringify([run.cwd, run.argv, run.input, run.inputFile]);
      const same = ([path, texts]: [string, string[]]): boolean =>
        versionsAt(path, place).every((text) => texts.includes(text));
      let scan = cache.get(key);
      if (!scan?.read.every(same)) {
        const read: [string, string[]][] = [];
        const findings = scanOpaqueRun(run, (recorded) => {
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
      for (const target of [...paths].flatMap((path) => toPathTarget(pathIndex, path) ?? [])) {
        // A folder that a program writes into holds other files too.
        const inFolder = 'path' in target && pathIndex.isFolder(target.path);
        for (const seq of seqs)
          timeline.doubts.add(target, { cause, seq, level: inFolder ? Math.min(level, DOUBT.formatter) : level });
      }
    };
    if (detaches) {
      timeline.barriers.add(cause);
      for (const seq of seqs) timeline.doubts.add(EVERYWHERE, { cause, seq, level: DOUBT.command });
    }
    for (const path of keepsTimes) timeline.addBackdating(cause, backdatingTarget(pathIndex, path));
    doubt(new Set([...writes, ...[...keepsTimes].filter(isLiteral)]), DOUBT.writer);
    doubt(new Set([...rewrites].filter((path) => pathIndex.isFile(pathIndex.nameFor(path)))), DOUBT.writer);
    doubt(formats, DOUBT.formatter);
    doubt(mentions, DOUBT.mention);
  }
}
