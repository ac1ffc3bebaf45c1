// What reading a log looked at on disk. While all of that is the same, reading it again would give the same session.
import { version } from '../../package.json';
import { sha256Of } from '../platform/folder';
import { DISK, type LogFiles } from './log-files';
import { stampOf } from './open-database';

type Look = ['file' | 'repository', string] | ['list', string, number];

export interface Sources {
  /** Another Cutpoint may read more from the same files. */
  version: string;
  looks: [Look, string][];
}

const listStamp = (files: string[]): string => (files.length > 0 ? sha256Of([files.join('\0')]).slice(0, 16) : '');

function stampNow(look: Look): string {
  if (look[0] === 'list') return listStamp(DISK.list(look[1], look[2]));
  return look[0] === 'file' ? stampOf(look[1]) : String(DISK.repository(look[1]));
}

/** Each stamp is taken before the first look, so a file that grows while it is read counts as changed. */
export class SourceNotes {
  private readonly looks = new Map<string, [Look, string]>();

  note(look: Look, stamp = (): string => stampNow(look)): void {
    const key = look.join('\0');
    if (!this.looks.has(key)) this.looks.set(key, [look, stamp()]);
  }

  noting(files: LogFiles): LogFiles {
    const noted =
      <T>(kind: 'file' | 'repository', read: (place: string) => T) =>
      (place: string): T => {
        this.note([kind, place]);
        return read(place);
      };
    return {
      size: noted('file', (file) => files.size(file)),
      blocks: noted('file', (file) => files.blocks(file)),
      repository: noted('repository', (gitdir) => files.repository(gitdir)),
      list: (folder, depth = 0) => {
        const listed = files.list(folder, depth);
        this.note(['list', folder, depth], () => listStamp(listed));
        return listed;
      },
    };
  }

  get sources(): Sources {
    return { version, looks: [...this.looks.values()] };
  }
}

/** For one pass over many sessions, which share folders: it looks at each place once. */
export function sourcesChecker(): (sources: Sources) => boolean {
  const stamps = new Map<string, string>();
  const holds = ([look, stamp]: [Look, string]): boolean => {
    const key = look.join('\0');
    if (!stamps.has(key)) stamps.set(key, stampNow(look));
    return stamps.get(key) === stamp;
  };
  return (sources) => sources.version === version && sources.looks.every(holds);
}
