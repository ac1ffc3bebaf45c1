// Files, and changes to them, as text for a terminal.
import { table } from '../../../cli/terminal';
import { formatBytes } from '../../../lib/words';
import type { FileView } from '../../../platform/folders/shared/views';

export const changeLines = (changes: { change: string; path: string }[]): string[] =>
  table(changes.map(({ change, path }) => [change, path]));

export function describeView(view: FileView): string {
  switch (view.form) {
    case 'text':
      return view.text;
    case 'absent':
      return '(no such file)';
    case 'unknown':
      return '(its content is unknown)';
    case 'link':
      return `(a link to ${view.target})`;
    case 'huge':
      return `(a file of ${formatBytes(view.size)}${view.canOpen ? '; --whole prints it' : ''})`;
    case 'image':
    case 'binary':
      return `(${view.form === 'image' ? 'an image' : 'a binary file'} of ${formatBytes(view.size)})`;
  }
}
