// Scripts for the model server that answer as a judge does.

/** The text of the first block whose title starts so. */
export const blockOf = (input, title) =>
  new RegExp(`^<<${title}[^\\n]*? (\\w{12})>>\\n(.*?)\\n<<end \\1>>`, 'ms').exec(input)?.[2];

/** Every answer of a tool that the judge is shown. */
export const looksIn = (input) =>
  [...input.matchAll(/^<<look (\w{12})>>\n(.*?)\n<<end \1>>/gms)].map((match) => match[2]);

/** `quote('train.py', 'print(2)')`, or with a third argument for another place than the delivery. */
export const quote = (path, text, place = 'delivery') => ({ in: place, path, text });

const step = (verdict, more) => ({ explanation: 'Scripted.', looks: [], quotes: [], missing: null, verdict, ...more });

/** Evidence is quotes, or a string that says what is missing. */
const verdictOf =
  (verdict) =>
  (...evidence) =>
    step(verdict, {
      quotes: evidence.filter((one) => typeof one !== 'string'),
      missing: evidence.find((one) => typeof one === 'string') ?? null,
    });

export const [pass, fail, unsure] = ['pass', 'fail', 'unsure'].map(verdictOf);

export const look = (...looks) =>
  step('look', { looks: looks.map((one) => ({ in: 'delivery', path: '', pattern: null, from: null, ...one })) });

/** A quote of the first line that the delivery added, if it added any. */
export function anyQuote(input) {
  const [, path, text] = /^## (.+) \((?:added|changed)\)\n(?:(?!## ).*\n)*?\+(.*\S.*)/m.exec(input) ?? [];
  return path && quote(path, text);
}

/**
 * `decide({ item, input, looks })` returns `pass(…)`, `fail(…)`, `look(…)`, `unsure()` or a fault. `nature(item)` says
 * what an item is about, and `notes({ input })` what is noted of a part of a long delivery.
 */
export function scriptedJudge(decide, { nature = () => ({}), notes = () => 'Nothing yet.' } = {}) {
  return ({ system, input, ...heard }) => {
    if (system.includes('passesByAbsence')) return { about: 'files', passesByAbsence: false, ...nature(input) };
    if (system.includes('Take notes now')) return { notes: notes({ input }) };
    return decide({ ...heard, input, item: blockOf(input, 'item').split('\n')[0], looks: looksIn(input) });
  };
}
