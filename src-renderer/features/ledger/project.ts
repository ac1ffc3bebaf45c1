// What every part of a project's screen shares: the project, and the one dialog that is open.
import { createContext, type ReactNode, useContext } from 'react';
import { href, type Params, useRoute } from '../../state/route';
import type { ProjectOverview } from './queries';

export interface ProjectScope extends ProjectOverview {
  /** Shows a dialog, or none. */
  show: (dialog?: ReactNode) => void;
}

export const ProjectContext = createContext<ProjectScope | undefined>(undefined);

export function useProject(): ProjectScope {
  const scope = useContext(ProjectContext);
  if (!scope) throw new Error('This belongs in a project’s screen.');
  return scope;
}

/** Makes links to this screen with some of its selection changed. */
export function useHere(): (changes: Params) => string {
  const { path, params } = useRoute();
  return (changes) => href(path, { ...params, ...changes });
}

/** Narrows a parameter of the address, which may hold anything, to one of `values`. */
export const findOption = <Value extends string>(
  values: readonly Value[],
  given: string | undefined,
): Value | undefined => values.find((value) => value === given);
