import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { GradedItem } from '../../../src-main/features/grading/shared/verdict';
import type { FileChange } from '../../../src-main/platform/folders/shared/views';
import { Badge, Loaded } from '../../ui/feedback';
import { FileBar } from '../../ui/files/FileBar';
import { FileContent } from '../../ui/files/FileContent';
import { FileDiff } from '../../ui/files/FileDiff';
import { resultQueries } from './queries';

interface DeliveredFileProps {
  result: string;
  changes: FileChange[];
  path: string;
  /** Its line is marked, if it cites this file. */
  pointed?: GradedItem;
  /** Shows an unchanged file as text, even where there is a preview. */
  source?: boolean;
}

export function DeliveredFile({ result, changes, path, pointed, source }: DeliveredFileProps): ReactNode {
  const [wholeOf, setWholeOf] = useState<string>();
  const query = useQuery({
    ...resultQueries.file({ id: result, path, whole: wholeOf === path }),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={query}>
      {({ before, after, asked }) => {
        const shared = {
          path: asked.path,
          line: pointed?.file === asked.path ? pointed.line : undefined,
          onOpenHuge: () => setWholeOf(path),
        };
        const changed = changes.some((change) => change.path === asked.path);
        return (
          <div className="fill" aria-busy={query.isPlaceholderData}>
            <FileBar path={asked.path}>{!changed && after.form !== 'absent' && <Badge>unchanged</Badge>}</FileBar>
            {changed ? (
              <FileDiff
                {...shared}
                before={{ label: 'At the cut', view: before }}
                after={{ label: 'As delivered', view: after }}
              />
            ) : (
              <FileContent {...shared} source={source} view={after} />
            )}
          </div>
        );
      }}
    </Loaded>
  );
}
