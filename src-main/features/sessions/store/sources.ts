// Tracks the files and folders that reading a log touched. While none has changed, the log need not be read again.
import { version } from '../../../../package.json';
import { getOrCompute } from '../../../lib/maps';
import { sha256Hex } from '../../../platform/folders/folder';
import { readLogStamp } from '../files/agent-database';
import { DISK_FILES, type LogFiles } from '../files/log-files';

type Access = ['file' | 'repository', string] | ['list', string, number];

export interface LogSources {
  /** Another Cutpoint may read more from the same files. */
  version: string;
  looks: [Access, string][];
}

const listStamp = (files: string[]): string => (files.length > 0 ? sha256Hex([files.join('\0')]).slice(0, 16) : '');

function readStamp(access: Access): string {
  if (access[0] === 'list') return listStamp(DISK_FILES.list(access[1], access[2]));
  return access[0] === 'file' ? readLogStamp(access[1]) : String(DISK_FILES.repository(access[1]));
}

/** Each stamp is taken before the first access, so a file that grows while it is read counts as changed. */
export class SourceTracker {
  private readonly looks = new Map<string, [Access, string]>();

  track(access: Access, stamp = (): string => readStamp(access)): void {
    getOrCompute(this.looks, access.join('\0'), () => [access, stamp()]);
  }

  wrap(files: LogFiles): LogFiles {
    const tracked =
      <T>(kind: 'file' | 'repository', read: (place: string) => T) =>
      (place: string): T => {
        this.track([kind, place]);
        return read(place);
      };
    return {
      size: tracked('file', (file) => files.size(file)),
      blocks: tracked('file', (file) => files.blocks(file)),
      repository: tracked('repository', (gitdir) => files.repository(gitdir)),
      list: (folder, depth = 0) => {
        const listed = files.list(folder, depth);
        this.track(['list', folder, depth], () => listStamp(listed));
        return listed;
      },
    };
  }

  get sources(): LogSources {
    return { version, looks: [...this.looks.values()] };
  }
}

/** Returns a test of whether a log's sources are unchanged. It stats each path once, so use it for one pass only. */
export function createSourcesCheck(): (sources: LogSources) => boolean {
  const stamps = new Map<string, string>();
  const isUnchanged = ([access, stamp]: [Access, string]): boolean =>
    getOrCompute(stamps, access.join('\0'), () => readStamp(access)) === stamp;
  return (sources) => sources.version === version && sources.looks.every(isUnchanged);
}
