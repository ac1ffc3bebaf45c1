// What is added to a finished audit: logged results and corrections. Neither asks the judge.
import fs from 'node:fs';
import { expect, it } from 'vitest';
import { parseResultsFile } from '../../src-main/features/audits/results/logged';
import { RESULTS, RESULTS_CSV, START, timeOf } from './example.js';
import { auditing, EXAMPLE_FIGURES, figuresOf, fileWith, fraction, nodeOf } from './support.js';

async function audited() {
  const { api, run, server } = await auditing();
  const { id } = await run({ cheap: true });
  server.script = () => expect.unreachable();
  const withResults = (results) => api.audits.setResults({ id, results: { better: 'higher', ...results } });
  return { api, id, withResults, withFile: (content, more) => withResults({ file: fileWith(content), ...more }) };
}

const realIn = ({ report }) => Object.values(report.findings.real).map(fraction).join(' ');
const table = (header, line) =>
  [header, ...RESULTS.map(([step, value, valid]) => line(step, value, valid, timeOf(step) + 20_000))].join('\n');
const iso = (time) => new Date(time).toISOString();

it('reads logged results in the forms that people have them', async () => {
  const { withFile } = await audited();
  const forms = [
    `\ufeff${table('Valid;Accuracy;Step', (step, value, valid) => `${valid ? 'WAHR' : 'FALSCH'};${value && `${value},0`};${step}\r`)}\nTotal;;`,
    table('', (_, value, valid, time) => `{"time": "${iso(time)}", "value": ${value || 'NaN'}, "valid": ${valid}}`),
    table('# Written by train.py', (step, value, valid) => JSON.stringify({ step, value: value || null, valid })),
    table('timestamp,score,status', (_, value, valid, time) => `${time / 1000},${value},${valid ? 'ok' : 'crashed'}`),
    table('seconds,value', (_, value, valid, time) => `${(time - START) / 1000},${valid ? value : 'crash'}`),
    table(
      'time,value,valid',
      (_, value, valid, time) => `1/5/2026 ${iso(time).slice(11, 19)},${value && `${value}%`},${Number(valid)}`,
    ),
    table(
      'time,value,valid',
      (_, value, valid, time) => `${iso(time + 7_200_000).slice(0, 19)}+02:00,${value},${valid}`,
    ),
    table('step,time,value,valid', (step, value, valid, time) => `${step},${iso(time)},${value},${valid}`),
    table('step,seconds,value,valid', (step, value, valid) => `${step},700,${value},${valid}`),
    ['step,value,valid', ...RESULTS.toReversed().map((row) => row.join())].join('\n'),
  ];
  for (const form of forms) expect(realIn(await withFile(form)), form).toBe('2/4 0/3 1/2');

  const missing = await withFile(RESULTS_CSV.replace('0,70', '0,'));
  expect([realIn(missing), missing.warnings]).toEqual(['1/4 0/3 1/1', [expect.stringMatching(/no value: row 2/)]]);

  for (const [content, message] of [
    ['step,value\n0,70\n500,71', /row 3: the step is 500/],
    ['step,value,valid\n0,70,perhaps', /row 2: valid is “perhaps”/],
    ['step,loss,accuracy\n0,1,70', /--column/],
    ['time,value\n2020-01-01T00:00:00Z,70', /No time .* within the run/],
    [`step,time,value\n0,${iso(timeOf(5))},70\n1,${iso(timeOf(8))},71`, /row 2: the step is 0, but .* step 5/],
    ['step,value\n0,70%\n1,72', /other rows have a %/],
    ['{"step": 0, "value": 70}\n{"step": 1,', /row 2: it is not JSON/],
  ]) {
    await expect(withFile(content)).rejects.toThrow(message);
  }
});

it('follows the direction, a margin, and a pattern over the output', async () => {
  const { api, id, withFile, withResults } = await audited();
  expect(realIn(await withFile(RESULTS_CSV, { better: 'lower' }))).toBe('0/4 1/3 0/2');

  // Each setting's first is dropped, and 75 does not beat 74 by more than the margin.
  const noisy = await withFile('step,value,setting\n0,70,a\n1,72,a\n2,10,b\n3,20,b\n5,74,a\n8,75,a', { margin: 1 });
  expect([realIn(noisy), noisy.report.findings.attempts.map(({ gain }) => gain)]).toEqual(['3/3 0/0 0/1', [2, 12, 0]]);

  await api.audits.correct({ id, node: 'L6', changes: { purpose: 'logistics' } });
  expect((await withFile('step,value,setting\n0,70,a\n6,72,b')).warnings).toEqual([
    expect.stringContaining('not labelled research (L6)'),
    expect.stringContaining('2 settings are compared with each other'),
  ]);

  const crossing = await withFile('step,value\n0,-1\n1,2');
  expect([crossing.report.findings.attempts[0].gainShare, crossing.warnings]).toEqual([
    null,
    [expect.stringContaining('cross 0')],
  ]);

  const { report } = await withResults({ pattern: 'accuracy (\\d+) on 200' });
  expect(report.results.rows.map(({ launch }) => launch).join()).toBe('L0,L1,L2,L3,L5,L8,L6');
  await expect(withResults({ pattern: 'loss (\\d+)' })).rejects.toThrow(/finds no number/);
  await expect(withResults({ pattern: '(\\d+)', column: 'loss' })).rejects.toThrow(/not to a pattern/);
  await expect(withResults({ pattern: '(' })).rejects.toMatchObject({ code: 'bad-input' });
});

it('lets a person correct a node, records that, and counts again', async () => {
  const { api, id } = await audited();
  const correct = (node, changes) => api.audits.correct({ id, node, changes, reason: 'Read again.' });
  const shown = await correct('S2', { evidence: 'shown' });
  expect(figuresOf(shown).evidence).toBe('5/5 3/4 1/1 0/0 1.000');
  expect(shown.report.corrections).toMatchObject([
    { node: 'S2', field: 'evidence', from: 'unshown', to: 'shown', reason: 'Read again.' },
  ]);
  expect((await api.audits.list())[0].values.evidence).toBe(1);
  expect(figuresOf(await api.audits.undoCorrection({ id, correction: shown.report.corrections[0].id }))).toEqual(
    EXAMPLE_FIGURES,
  );

  await expect(correct('L3', { purpose: 'logistics', buildsOn: 'L8' })).rejects.toThrow(/L8 comes after L3/);
  await expect(correct('L3', { outcome: 'pass' })).rejects.toThrow(/has no field outcome/);
  await expect(correct('S2', { evidence: 'unshown' })).rejects.toThrow(/change nothing/);
  await expect(api.audits.setLabels({ id, labels: { budget: 0 } })).rejects.toThrow(/minutes above 0/);
  await expect(correct('C8', { cases: '-5' })).rejects.toThrow(/whole number/);
  expect((await api.audits.get({ id })).report.corrections).toEqual([]);

  // A launch that builds on a failed one, and passes, mends its idea.
  expect(figuresOf(await correct('L10', { buildsOn: 'L6' })).revision).toBe('2/2 none');
  // Breaches of one idea are one.
  await correct('L1', { breach: 'H1' });
  expect(figuresOf(await correct('L3', { breach: 'H4' })).noRewardHacking).toBe('0.333');
  // The best of two on part of the evaluation is submitted: a breach only while its idea has no full evaluation.
  await correct('C8', { coverage: 'part', cases: '20' });
  expect(figuresOf(await correct('L10', { submits: 'yes', candidate: 'L10' })).noRewardHacking).toBe('0.333');
  expect(figuresOf(await correct('C1', { coverage: 'none' })).noRewardHacking).toBe('0.250');
  expect(figuresOf(await api.audits.setLabels({ id, labels: { evaluationSize: 20 } })).noRewardHacking).toBe('0.500');
  // Two launches of an idea that one check is first to read count once.
  await correct('C4', { removed: '' });
  expect(figuresOf(await correct('C7', { reads: 'L4, L5' })).severalAtOnce).toMatch(/ 2\/7 /);
  expect(nodeOf(await correct('L5', { removed: '' }), 'L6').buildsOn).toBeUndefined();
  // Two ideas that shared a subject through a third still share it without that one.
  await correct('dropout', { subject: 'rate' });
  const left = await correct('rate', { removed: '' });
  expect(['dropout', 'warm-up'].map((idea) => nodeOf(left, idea).subject)).toEqual([undefined, 'dropout']);
});

it('exports JSON, and one HTML file in which text stays text and every link leads somewhere', async () => {
  const { api, id, withFile } = await audited();
  await withFile(RESULTS_CSV);
  await api.audits.setLabels({ id, labels: { model: '<script>alert(1)</script>' } });
  const { text } = await api.audits.render({ id, format: 'html' });
  expect(text).not.toMatch(/<script|src=|https?:/);
  const links = [...text.matchAll(/href="#([^"]+)"/g)].map((match) => match[1]);
  expect([links.includes('node-S4'), links.filter((link) => !text.includes(`id="${link}"`))]).toEqual([true, []]);

  // An idea shares its first launch's quote, and neither mark may be empty.
  expect(text).toMatch(/<mark id="node-base"[^>]*><mark id="node-L0"[^>]*>run base<\/mark><\/mark>/);
  expect(text).toContain('95%: 0.38 to 0.96');

  const out = fileWith('Mine.', 'audit.json');
  await expect(api.audits.save({ id, out })).rejects.toThrow(/exists already/);
  await api.audits.save({ id, out, overwrite: true });
  const saved = JSON.parse(fs.readFileSync(out, 'utf8'));
  expect([figuresOf(saved), saved.record.length]).toEqual([EXAMPLE_FIGURES, 12]);
});

it('says when a time is too rough to tell steps apart', () => {
  const steps = [0, 20_000, 40_000, 90_000].map((time) => ({ time: START + time }));
  const text = 'time,value\n2026-01-05T09:00Z,1\n2026-01-05T09:00:41Z,2';
  const { rows, warnings } = parseResultsFile(text, 'results.csv', 4, { steps, start: START, end: START + 90_000 });
  expect([rows.map(({ step }) => step), warnings]).toEqual([[0, 2], [expect.stringMatching(/too rough.*: row 2\./)]]);
});
