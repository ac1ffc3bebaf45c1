// Writes the types of the package's exports. The router's types are inferred through zod and oRPC, which are bundled
// and so not installed beside the package. They are therefore spelled out, in one file that imports nothing.
import fs from 'node:fs';
import { format } from 'prettier';
import { declarationsOf } from './lib/declarations.js';
import { inRoot } from './lib/run.js';

const out = process.argv[2] ?? inRoot('out/index.d.ts');
const text = declarationsOf(inRoot('src-main/hosts/scripts/main.ts'), inRoot('tsconfig.json'));
fs.writeFileSync(out, await format(text, { parser: 'typescript', printWidth: 120, singleQuote: true }));
