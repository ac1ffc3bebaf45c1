// What the generated logs of all agents share: the file, its clock, and the text of a project's file.
import fs from 'node:fs';
import path from 'node:path';

export const SESSION = '00000000-0000-4000-8000-000000000000';
export const START = Date.UTC(2025, 0, 6);

export const textOf = ({ lines }) => `${lines.join('\n')}\n`;

export class LogFile {
  written = 0;
  now = START;

  constructor(file) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    this.file = file;
    this.descriptor = fs.openSync(file, 'w');
  }

  stamp(later = 0) {
    return new Date((this.now += later)).toISOString();
  }

  line(row) {
    this.written += fs.writeSync(this.descriptor, `${JSON.stringify(row)}\n`);
  }

  close() {
    fs.closeSync(this.descriptor);
  }
}
