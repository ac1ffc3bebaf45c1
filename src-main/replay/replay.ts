// A session's project folder, at any of its cuts.
import { comparePaths, parentOf } from '../model/paths';
import { remembering } from '../model/remembering';
import { requestAt, type Session } from '../model/session';
import type { Folder } from '../platform/folder';
import { buildRepository } from '../platform/git/pack';
import { GitError } from '../platform/git/run';
import type { RecordedFolder } from '../recorder/recorded-cut';
import { judge, type Subject } from './judge';
import { type Evidence, type Layout, layOut } from './lay-out';
import { Sweeps } from './sweeps';
import type { Moment } from './timeline';
import { writtenIn } from './traits';
import type { ReplayedFile, Workspace } from './workspace';

/** How many workspaces, and how many of the recorder's snapshots, stay in memory. */
const REMEMBERED = 6;

const subjectsOf = (paths: string[]): Subject[] => [...new Set(paths)].sort(comparePaths).map((path) => ({ path }));

export class Replay {
  readonly layout: Layout;
  private sweeps: Sweeps;
  private subjects: Subject[];
  private readonly evidence: Evidence;

  constructor(
    readonly session: Session,
    evidence: Evidence,
  ) {
    const load = remembering(REMEMBERED, (index: number) => evidence.recorded[index]?.load());
    this.evidence = {
      ...evidence,
      recorded: evidence.recorded.map((cut, index) => ({ ...cut, load: () => load(index) })),
    };
    this.layout = layOut(session, this.evidence);
    this.sweeps = Sweeps.over(this.layout.line);
    this.subjects = subjectsOf(this.layout.line.places.inProject());
  }

  /** The folder on this machine that today's files come from. */
  get project(): string | undefined {
    return this.evidence.project?.root;
  }

  /** Just before request `n` was sent. */
  readonly at = remembering(REMEMBERED, (n: number): Workspace => {
    const moment = this.cutAt(n);
    const cut = this.evidence.recorded.find(({ request }) => request === n);
    const recorded = cut?.load();
    if (recorded) return this.recordedAt(moment, recorded);
    const replayed = this.when(moment);
    const pruned = 'The recorder’s snapshot of this cut was pruned or is damaged, so the cut is replayed from the log.';
    return cut ? { ...replayed, warnings: [...replayed.warnings, pruned] } : replayed;
  });

  /** When the agent had done its work on request `n`, and on any that were typed meanwhile. */
  readonly after = remembering(REMEMBERED, (n: number): Workspace => this.when(this.endOf(n)));

  endOf(n: number): Moment {
    const { requests } = this.session;
    let last = requestAt(this.session, n).n;
    while (requests[last]?.midTurn) last++;
    const time = this.layout.turnEnds[last] ?? Infinity;
    return { request: 0, time, earliest: time, seq: this.layout.line.seqAt(time), nextPause: time };
  }

  isRecorded(n: number): boolean {
    return this.evidence.recorded.some((cut) => cut.request === n && cut.load() !== undefined);
  }

  cutAt(n: number): Moment {
    const { time, earliest } = requestAt(this.session, n);
    return {
      request: n,
      time,
      earliest,
      seq: this.layout.line.seqAt(time),
      nextPause: this.layout.turnEnds[n] ?? time,
    };
  }

  when(moment: Moment): Workspace {
    // A file that only the recorder saw belongs to the moments beside that snapshot.
    const { recorded } = this.evidence;
    const next = recorded.findIndex(({ request }) => requestAt(this.session, request).time >= moment.time);
    const beside = next < 0 ? recorded.slice(-1) : recorded.slice(Math.max(0, next - 1), next + 1);
    const more = beside
      .flatMap((cut) => [...(cut.load()?.entries.keys() ?? [])])
      .filter((path) => !this.layout.line.places.isFile(path));
    for (const path of more) this.layout.line.places.addFolder(parentOf(path));
    const subjects =
      recorded.length > 0 ? subjectsOf([...this.subjects.map(({ path }) => path), ...more]) : this.subjects;
    return judge({ line: this.layout.line, sweeps: this.sweeps, moment }, subjects);
  }

  /** The `.git` of a moment, if the project was a repository then. */
  repositoryAt(moment: Moment): { git?: Folder; warnings: string[] } {
    const { history } = this.layout.line;
    try {
      const state = history?.stateAt(moment);
      if (history && state) return { git: buildRepository(history.reader.objects, state), warnings: [] };
      const unplaced = history?.repository.prefix === '' && !this.session.timesHold;
      return {
        warnings: unplaced
          ? ['The log’s times do not tell which commit was checked out, so the workspace has no .git.']
          : [],
      };
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      return { warnings: [`The project’s history cannot be copied (${error.message}), so the workspace has no .git.`] };
    }
  }

  /** A replay of the same evidence whose timeline may be added to, with `refresh` after each addition. */
  scratchCopy(): Replay {
    return new Replay(this.session, this.evidence);
  }

  refresh(): void {
    this.sweeps = Sweeps.over(this.layout.line);
    this.subjects = subjectsOf(this.layout.line.places.inProject());
  }

  private recordedAt(moment: Moment, folder: RecordedFolder): Workspace {
    const fileAt = (path: string): ReplayedFile => {
      const entry = folder.entries.get(path);
      const evidence = entry
        ? 'The recorder saved these exact bytes just before the request.'
        : 'The recorder found this file, but could not keep its bytes.';
      return {
        path,
        entry,
        certainty: entry ? 'verified' : 'unknown',
        proof: entry && 'snapshot',
        writtenIn: writtenIn(this.sweeps, path, moment.seq),
        evidence: () => evidence,
        candidates: () => [],
      };
    };
    return {
      files: [...folder.entries.keys(), ...folder.lost].sort(comparePaths).map(fileAt),
      emptyFolders: folder.emptyFolders,
      leftOut: folder.leftOut.filter((path) => path !== '.git'),
      warnings: this.layout.line.warnings,
    };
  }
}
