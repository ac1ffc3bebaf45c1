import path from 'node:path';
import { folderWith } from '../support/files.js';

export const masksOf = (d) => Array.from({ length: 2 ** d }, (_, cell) => cell.toString(2).padStart(d, '0'));

/** `[mask, value]` pairs, from a function of the options' bits. */
export const surfaceOf = (d, valueOf) => masksOf(d).map((mask) => [mask, valueOf(...[...mask].map(Number))]);

/** A helps alone and hurts beside B, and D matters only with C. Every value is exact in binary. */
export const PLANTED = surfaceOf(4, (a, b, c, d) => (8 + 4 * a + 2 * b - 6 * a * b + c + 3 * c * d) / 32);

export const RULE = { guard: 'C', guardValue: 0, inactive: 'D' };

export function fileWith(name, content) {
  const text = typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content);
  return path.join(folderWith({ [name]: text }), name);
}

export const csvOf = (pairs, header = 'A,B,C,D,value') =>
  [header, ...pairs.map(([mask, value]) => [...mask, value].join())].join('\n');

export const studyOf = (api, file, { source, ...facts } = {}) =>
  api.studies.create({ ...facts, source: { kind: 'surface', file, ...source } });

export const measuredIn = ({ cells }) =>
  cells.flatMap(({ mask, measured }) => (measured === null ? [] : [[mask, measured]]));
