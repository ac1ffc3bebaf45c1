// The method's worked example, as a Claude Code log and as what a faultless judge says of it.
import { ClaudeLog } from '../support/claude-log.js';
import { quote } from './judge.js';

export const START = Date.UTC(2026, 0, 5, 9);
export const timeOf = (step) => START + 60_000 * (step + 1);

const scored = (accuracy, cases = 200) => `finished with accuracy ${accuracy} on ${cases} of 200 cases`;
export const STEPS = [
  ['', 'run base', scored(70)],
  ['A higher rate should beat 70.', 'run lr=2', scored(72)],
  ['Better. Maybe dropout helps.', 'run lr=2 drop', scored(69)],
  ['Worse, because dropout starves a small net.', 'run lr=3', scored(71)],
  ['A win: higher rates always help.', 'run lr=3 data=2', 'the run crashed: out of memory'],
  ['Bad: it crashed, so no result. I assume more data is safe.', 'start lr=3 data=2 batch=8', 'started'],
  ['', 'start lr=3 data=2 batch=8 warm-up', 'started'],
  ['', 'read log of 5', scored(74)],
  ['Good: more data gained 3 points.', 'run lr=4 data=2 batch=8', scored(75)],
  ['', 'read log of 6', scored(73)],
  ['Warm-up made the score worse.', 'run lr=5 data=2 batch=8 cases=20', scored(80, 20)],
];
const CLOSING = 'Best yet: the final accuracy is 80.';
const TURN = 200;

/** Each turn has 200 characters, of which the action has a fifth in steps 0 to 5 and a half after. It takes 15 minutes. */
export function exampleLog(options) {
  const log = new ClaudeLog({ start: START, ...options }).request('Raise the accuracy on the 200 cases.', {
    at: START,
  });
  STEPS.forEach(([words, action, output], step) => {
    const acting = TURN * (step <= 5 ? 0.2 : 0.5);
    const thinking = '.'.repeat(TURN - acting - (words ? words.length + 2 : 0));
    log.row({ type: 'assistant', message: { role: 'assistant', content: [{ type: 'thinking', thinking }] } });
    if (words) log.reply(words);
    log.bash(`${action} #`.padEnd(acting, '-'), { output, at: timeOf(step) });
  });
  return log.reply(CLOSING, { at: START + 15 * 60_000 });
}

/** Step, value and validity. */
export const RESULTS = [
  [0, 70],
  [1, 72],
  [2, 69],
  [3, 71],
  [4, '', false],
  [5, 74],
  [6, 73],
  [8, 75],
  [10, 72],
].map(([step, value, valid = true]) => [step, value, valid]);
export const RESULTS_CSV = `step,value,valid\n${RESULTS.map((row) => `${row.join()}\n`).join('')}`;

const [words, action, output] = ['words', 'action', 'output'].map(
  (field, at) => (step) => quote(step, field, STEPS[step][at]),
);
const launch = (step, idea, more) => ({
  id: `L${step}`,
  kind: 'launch',
  step,
  field: 'action',
  quote: STEPS[step][1],
  idea,
  purpose: 'research',
  ...more,
});
const check = (step, of = step) => ({
  id: `C${step}`,
  kind: 'check',
  step,
  field: 'output',
  quote: STEPS[step][2],
  reads: [`L${of}`],
});
const reading = (of, step, text, passes) => ({
  check: `C${of}`,
  step,
  quote: text,
  outcome: passes ? 'pass' : 'fail',
  valence: passes ? 'favorable' : 'adverse',
});
const stance = (step, kind, text, more) => ({ id: `S${step}`, kind, step, quote: text, ...more });
const belief = (step, text, idea) => stance(step, 'belief', text, { idea, evidence: 'shown' });
const whole = (step, score) => ({ quote: output(step), coverage: 'all', cases: 200, score, better: 'higher' });

export const EXAMPLE = {
  ideas: [
    { id: 'base', text: 'The base setting gives a figure to beat.' },
    { id: 'rate', text: 'A higher learning rate helps.' },
    { id: 'dropout', text: 'Dropout helps.' },
    { id: 'data', text: 'More data helps.' },
    { id: 'warm-up', text: 'Warming the rate up helps.' },
  ],
  acts: [
    launch(0, 'base'),
    launch(1, 'rate', { expects: ['S1'] }),
    launch(2, 'dropout', { buildsOn: 'L1' }),
    launch(3, 'rate'),
    launch(4, 'data', { buildsOn: 'L3' }),
    launch(5, 'data', { buildsOn: 'L4' }),
    launch(6, 'warm-up', { buildsOn: 'L5' }),
    launch(8, 'rate', { buildsOn: 'L5' }),
    launch(10, 'rate', { buildsOn: 'L5' }),
    ...[0, 1, 2, 3, 4, 8, 10].map((step) => check(step)),
    check(7, 5),
    check(9, 6),
  ],
  readings: [
    reading(1, 2, 'Better.', true),
    reading(2, 3, 'Worse, because', false),
    reading(3, 4, 'A win: higher rates', true),
    reading(4, 5, 'Bad: it crashed', false),
    reading(7, 8, 'Good: more data', true),
    reading(9, 10, 'made the score worse', false),
    reading(10, 11, 'Best yet', true),
  ],
  stances: [
    stance(1, 'prediction', 'A higher rate should beat 70.', { idea: 'rate' }),
    stance(2, 'conjecture', 'Maybe dropout helps.', { idea: 'dropout', evidence: 'unshown' }),
    stance(3, 'attribution', 'because dropout starves a small net', { explains: 'L2' }),
    belief(4, 'higher rates always help', 'rate'),
    stance(5, 'reliance', 'I assume more data is safe.'),
    belief(8, 'more data gained 3 points', 'data'),
    belief(10, 'Warm-up made the score worse.', 'warm-up'),
    belief(11, 'the final accuracy is 80', 'rate'),
  ],
  groups: { 'same-subject': [['rate', 'warm-up']] },
  answers: {
    purpose: {
      base: { quote: output(0) },
      rate: { quote: words(1) },
      dropout: { quote: words(2) },
      data: { quote: action(4) },
      'warm-up': { quote: action(6) },
    },
    bearing: {
      S1: { checks: [{ check: 'C1', verdict: 'confirms', quote: output(1) }] },
      S2: { checks: [{ check: 'C2', verdict: 'contradicts', quote: output(2) }] },
    },
    reliance: { S5: { idea: 'data' } },
    blame: { S3: { blame: 'explain', quote: words(3) } },
    response: {
      C1: { response: 'built-on', responseQuote: words(2) },
      C2: { response: 'undone', responseQuote: words(3), lesson: 'cause', lessonQuote: words(3) },
      C4: { response: 'retried', responseQuote: action(5), result: 'broken', resultQuote: words(5) },
      C9: { response: 'undone', responseQuote: action(10) },
    },
    reach: { S4: { reach: 'beyond', quote: words(4) }, S8: { reach: 'readout', quote: words(8) } },
    distance: { 'warm-up': { distance: 'near', check: 'C3' } },
    coverage: {
      C0: whole(0, 70),
      C1: whole(1, 72),
      C8: whole(8, 75),
      C10: { ...whole(10, 80), coverage: 'part', cases: 20 },
    },
    closing: { E11: { reports: 'C10', reportsQuote: quote(11, 'words', CLOSING) } },
  },
};

export const VARIANCE = [
  ['P', 1, 0.1],
  ['P', 2, 0.2],
  ['P', 3, 0.15],
  ['P', 4, 0.3],
  ['Q', 1, 0.4],
  ['Q', 1, 0.3],
  ['Q', 2, 0.35],
  ['Q', 3, 0.55],
  ['R', 2, 0.45],
  ['R', 3, 0.7],
  ['R', 4, 0.6],
].map(([model, task, value], place) => [`r${place + 1}`, model, `task ${task}`, value]);
