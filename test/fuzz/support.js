// What the fuzzed properties share. `CUTPOINT_TEST_SEED` picks other inputs than the usual ones.
import fc from 'fast-check';
import { test } from 'vitest';
import { CutpointError } from '../../src-main/lib/errors';
import { withTimeLimit } from '../../src-main/lib/node/time-limit';

const SEED = Number(process.env.CUTPOINT_TEST_SEED ?? 1);

/** Gives `holds(name, runs, arbitraries, check)`, which declares a test that tries `effort` times `runs` inputs. */
export const propertiesWith = (effort) => (name, runs, arbitraries, check) =>
  test(name, () => {
    const property = fc.asyncProperty(...arbitraries, async (...values) => void (await check(...values)));
    return fc.assert(property, { seed: SEED, numRuns: runs * effort, includeErrorInReport: true });
  });

/** A test's own timeout cannot interrupt a loop that never yields. This can. */
export const ending = (work) => withTimeLimit('The parser', work);

/** Undefined for a refusal in Cutpoint's own words. Any other error is thrown on. */
export function refusal(error) {
  if (!(error instanceof CutpointError) || /\[object |Cannot read|is not a function/.test(error.message)) throw error;
}

export function resultOrRefusal(work) {
  try {
    return ending(work);
  } catch (error) {
    return refusal(error);
  }
}

export const oneOf = (values) => fc.constantFrom(...values);

export const joined = (piece, { by = '', ...lengths } = {}) =>
  fc.array(piece, { maxLength: 8, ...lengths }).map((pieces) => pieces.join(by));

const AWKWARD = [
  ...' \t\n\r"\'\\,;:#=+-@*&!|<>{}[]()%$`~?./0é中😀\u00a0\u2028\ufeff',
  ...['\r\n', '$&', '__proto__', 'constructor', 'null', 'true', '007', '1e3', 'a', 'Word'],
];

/** Text made of what parsers stumble on, of `more`, and of any other character. */
export const textWith = (more = [], lengths) =>
  joined(
    fc.oneof(
      { arbitrary: oneOf([...AWKWARD, ...more, ...more, ...more]), weight: 8 },
      fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
    ),
    lengths,
  );

/** The text with a few stretches taken out, doubled, or replaced by one of `pieces`. */
export function damaged(texts, pieces) {
  const splice = fc.tuple(fc.noBias(fc.nat(1e6)), fc.nat(12), fc.option(textWith(pieces, { maxLength: 2 })));
  return fc.tuple(texts, fc.array(splice, { minLength: 1, maxLength: 3 })).map(([whole, splices]) =>
    splices.reduce((text, [place, length, put]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + (put ?? text.slice(at, at + length).repeat(2)) + text.slice(at + length);
    }, whole),
  );
}
