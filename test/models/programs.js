import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { folderWith } from '../support/files.js';

export const QUESTION = { prompt: 'connection.v1', input: 'Ready?', schema: z.object({ ready: z.boolean() }) };

export function programOf(script) {
  const program = path.join(folderWith({ program: `#!/bin/sh\n${script}\n` }), 'program');
  fs.chmodSync(program, 0o755);
  return program;
}
