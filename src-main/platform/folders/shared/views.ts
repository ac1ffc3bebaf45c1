// What the page is told of a folder's files.

/** A file's content, prepared for display. */
export type FileView =
  | { form: 'absent' }
  | { form: 'unknown' }
  | { form: 'text'; size: number; text: string }
  | { form: 'image'; size: number; url: string }
  | { form: 'binary'; size: number }
  | { form: 'huge'; size: number; canOpen: boolean }
  | { form: 'link'; target: string };

export interface FileChange {
  path: string;
  change: 'added' | 'removed' | 'changed';
}
