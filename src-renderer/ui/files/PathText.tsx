import type { ReactNode } from 'react';

/** A path that loses its start where there is no room for it all, since its end names the file. */
export function PathText({ path }: { path: string }): ReactNode {
  return (
    <span className="path-text mono truncate">
      <bdi dir="ltr">{path}</bdi>
    </span>
  );
}
