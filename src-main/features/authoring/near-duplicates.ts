// Recognises work that was done twice, as in a forked or repeated session, by MinHash sketches of the two units.

const SKETCH_SIZE = 32;
/** The Jaccard similarities from which two units are the same. */
const MIN_SIMILARITY = { asked: 0.5, written: 0.6 };

/** Of the request's terms, and of the lines that the agent wrote. */
export type UnitSketch = Record<keyof typeof MIN_SIMILARITY, number[]>;

/** FNV-1a. */
function hashText(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

const smallest = (hashes: number[]): number[] => [...Uint32Array.from(new Set(hashes)).sort().slice(0, SKETCH_SIZE)];

export const sketchTexts = (texts: Iterable<string>): number[] => smallest(Array.from(texts, hashText));

function estimateSimilarity(a: number[], b: number[]): number {
  const inBoth = new Set(a.filter((hash) => b.includes(hash)));
  if (inBoth.size === 0) return a.length + b.length === 0 ? 1 : 0;
  const sample = smallest([...a, ...b]);
  return sample.filter((hash) => inBoth.has(hash)).length / sample.length;
}

export const isNearDuplicate = (a: UnitSketch, b: UnitSketch): boolean =>
  a.written.length > 0 &&
  estimateSimilarity(a.written, b.written) >= MIN_SIMILARITY.written &&
  estimateSimilarity(a.asked, b.asked) >= MIN_SIMILARITY.asked;
