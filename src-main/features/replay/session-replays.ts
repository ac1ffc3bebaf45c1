// The entry point of replay: gathers a session's evidence, from disk or from the library, and caches its replays.
import { getOrCompute } from '../../lib/maps';
import { memoize } from '../../lib/memoize';
import type { Library } from '../../platform/library/library';
import { listRecordedCuts } from '../recorder/cuts/list-cuts';
import { requestAt, type Session } from '../sessions/shared/session';
import type { ReplayEvidence } from './build-timeline';
import { type ProjectCheckout, type ProjectChoice, ProjectFinder } from './project/project-finder';
import { Replay } from './replay';
import { storedHistoryFolder } from './store/stored-history';
import { loadStoredProject } from './store/stored-project';
import type { WorkFolder, WorkFolders } from './work-folders';

/** A session has one replay for each folder, and one for each cut whose base commit was overridden. */
const MAX_CACHED_REPLAYS = 4;

export interface ReplaySources extends ProjectChoice {
  /** The library's folder, which may hold the recorder's snapshots even if nothing was ever imported. */
  libraryFolder: string;
  /** Set for a session that is in the library. Its stored copy is used unless a `project` is named. */
  stored?: { library: Library; id: string };
  others: Session[];
}

/** A session's work folders, and the evidence on each or else the reason why there is none. */
export interface ProjectSource {
  folders: WorkFolders;
  checkout(folder: WorkFolder): ProjectCheckout | string;
}

function findProject(session: Session, choice: ProjectChoice): ProjectSource {
  const finder = new ProjectFinder(session, choice);
  return {
    folders: finder.folders,
    checkout(folder) {
      const site = finder.locate(folder);
      return typeof site === 'string' ? site : finder.read(site, folder);
    },
  };
}

export class SessionReplays {
  private readonly project: ProjectSource;
  private readonly evidence = new Map<WorkFolder, ReplayEvidence>();

  constructor(
    private readonly session: Session,
    private readonly sources: ReplaySources,
  ) {
    const { stored, project } = sources;
    const storedProject =
      stored && project === undefined ? loadStoredProject(stored.library, stored.id, session) : undefined;
    this.project = storedProject ?? findProject(session, sources);
  }

  /** The replay of the folder in which request `n` was worked. `base` overrides its base commit. */
  of(n: number, base?: string): Replay {
    requestAt(this.session, n);
    const { byRequest } = this.project.folders;
    const first = byRequest.indexOf(byRequest[n - 1] as WorkFolder) + 1;
    return this.open(base === undefined ? `${first}` : `${n} ${base}`);
  }

  private readonly open = memoize(MAX_CACHED_REPLAYS, (key: string): Replay => {
    const [, n, name] = /^(\d+)(?: ([^]*))?$/.exec(key) ?? [];
    const { time } = requestAt(this.session, Number(n));
    const evidence = this.loadEvidence(this.project.folders.byRequest[Number(n) - 1] as WorkFolder);
    return new Replay(this.session, { ...evidence, base: name === undefined ? undefined : { name, time } });
  });

  private loadEvidence(folder: WorkFolder): ReplayEvidence {
    const { session } = this;
    const { stored, libraryFolder, others } = this.sources;
    return getOrCompute(this.evidence, folder, () => {
      const found = this.project.checkout(folder);
      const checkout = typeof found === 'string' ? undefined : found;
      return {
        ...checkout,
        folder,
        storedObjects: stored && storedHistoryFolder(stored.library, session),
        recorded: listRecordedCuts(libraryFolder, { ...session, root: folder.root }, checkout?.project?.root),
        others,
        warnings: typeof found === 'string' ? [found] : [],
      };
    });
  }
}
