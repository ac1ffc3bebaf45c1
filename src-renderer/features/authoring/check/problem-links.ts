// Links from a problem that the check found to the place where it can be fixed.
import type { TaskProblem } from '../../../../src-main/features/authoring/shared/check';
import type { Params } from '../../../state/route';
import type { RawFields } from '../rubric/raw-fields';

export function toItemParams(id: string | undefined, items: RawFields[] | undefined): Params | undefined {
  const item = items?.findIndex((fields) => fields.id === id) ?? -1;
  return id === undefined || item < 0 ? undefined : { tab: 'rubric', item, yaml: undefined };
}

/** The selection that shows a problem's place. The page has no view of a git history. */
export function toPlaceParams({ place, item }: TaskProblem, items: RawFields[] | undefined): Params | undefined {
  const { part, section, statement, path, line } = place;
  switch (part) {
    case 'instruction':
      return { tab: 'instruction', point: statement === undefined ? section : `statement-${statement}` };
    case 'rubric':
      return toItemParams(item, items) ?? { tab: 'rubric', yaml: line ?? 1 };
    case 'details':
    case 'provenance':
    case 'dialogue':
      return { tab: 'details' };
    case 'history':
      return undefined;
    default:
      return { side: 'files', part, file: path, line: line && `${line}:${path}` };
  }
}
