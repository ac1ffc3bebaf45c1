import { fuzzLogs } from './logs.js';
import { fuzzPatches } from './patches.js';
import { fuzzRubrics } from './rubrics.js';
import { fuzzSearch } from './search.js';
import { fuzzShell } from './shell.js';
import { propertiesWith } from './support.js';
import { fuzzTables } from './tables.js';

/** Declares the tests of every parser. `effort` multiplies the number of inputs. */
export function fuzzParsers(effort) {
  for (const fuzz of [fuzzLogs, fuzzPatches, fuzzShell, fuzzRubrics, fuzzTables, fuzzSearch])
    fuzz(propertiesWith(effort), effort);
}
