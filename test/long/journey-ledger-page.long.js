import fs from 'node:fs';
import { expect, it } from 'vitest';
import { newApi } from '../support/api.js';
import { heldBy, post, serving } from '../ledger/support.js';
import { seriousProblems } from '../support/axe.js';
import { button, chooseFromMenu, eventually, field, newPage, region, tab, textIn } from '../support/page.js';

async function opened(options) {
  const { api, engine } = await newApi();
  const { url, origin } = await serving(engine);
  const page = await newPage(options);
  await page.goto(`${url}#/ledger`);
  return { page, origin, admin: api.ledger };
}

const named = (scope, role, name) => scope.getByRole(role, { name });

/** Fills the open dialog's fields, and submits it. */
async function answer(page, verb, fields = {}) {
  const dialog = page.getByRole('dialog');
  for (const [label, value] of Object.entries(fields))
    await field(dialog, label)[label === 'Outcome' ? 'selectOption' : 'fill'](value);
  await named(dialog, 'button', new RegExp(`^${verb}`)).click();
}

it('follows the sample’s ideas from the chart to their outcomes', { timeout: 300_000 }, async () => {
  const { page } = await opened({ colorScheme: 'dark' });
  await button(page, 'Open the sample project').click();
  await named(page, 'link', 'Pass more of the sample suite').click({ timeout: 200_000 });
  const chart = page.getByRole('figure');
  const idea = region(page, 'Idea');
  const progress = named(page, 'group', 'Progress');
  await named(chart, 'link', /^Check the earlier requests.*, accepted, adopted$/).click();
  const result = named(idea, 'article', 'Result');
  await textIn(result).toMatch(/accepted[^]*The suite agrees[^]*Accepted\. The figure is the one/);
  expect(await result.innerText()).not.toContain('adopted');
  await textIn(named(idea, 'article', 'Change set')).toMatch(/submitted[^]*adopted[^]*The pull request was merged/);
  const colour = (words) =>
    idea
      .getByText(words, { exact: true })
      .first()
      .evaluate((badge) => getComputedStyle(badge).color);
  expect(await colour('accepted')).not.toBe(await colour('adopted'));
  expect(await seriousProblems(page)).toEqual([]);

  await field(result, 'Evidence').getByRole('link').first().click();
  await eventually(() => page.url()).toMatch(/#\/suites\/.*rollout=/);
  await page.goBack();

  await field(page, 'Objective').selectOption({ label: 'Train faster' });
  await textIn(progress).toMatch(/baseline\s+Missing[^]*Latest accepted\s+95 s[^]*Best accepted\s+90 s[^]*trials\s+13/);
  await named(chart, 'link', 'Train on half of the rows: 80 s, rejected').click();
  await textIn(idea).toContain('Rejected. It breaks the constraint on accuracy.');
  await named(chart, 'link', 'Cache the parsed data set: 90 s, accepted, partially adopted').click();
  await textIn(field(idea, 'Report out-3')).toMatch(/declined\s+out-3\s+corrected/);
  await textIn(field(idea, 'Report out-4')).toMatch(/partially adopted\s+out-4\s+corrects out-3\s+current/);

  await named(idea, 'link', 'pkg-8').click();
  await textIn(region(page, 'Package')).toMatch(/Snapshot[^]*Baseline\s+Missing[^]*Renewals[^]*until/);
  await tab(page, 'Work').click();
  await field(page, 'Filter by state').selectOption('released');
  await textIn(named(page, 'table', 'Packages').locator('tbody')).toMatch(/^pkg-\d+\s+Train on a GPU(?![^]*pkg-)/);
});

it('runs a project from its start to a corrected outcome, with an agent at work', { timeout: 300_000 }, async () => {
  const { page, origin, admin } = await opened();
  await named(page, 'button', 'New project').first().click();
  await answer(page, 'Start', { Name: 'speed', Context: 'Make it faster.' });
  await named(page, 'button', 'New objective').click();
  await answer(page, 'Add', { Name: 'Faster', Metric: 'Time', Unit: 's' });
  await named(page, 'button', 'Canonical baseline').click();
  await answer(page, 'Set', { Value: '97,5' });
  await textIn(page.getByRole('dialog')).toContain('with a point for decimals');
  await answer(page, 'Set', { Value: '0' });
  await textIn(named(page, 'group', 'Progress')).toMatch(/Canonical baseline\s+0 s/);

  await tab(page, 'Agents').click();
  await named(page, 'button', 'New agent').click();
  for (const role of ['Proposer', 'Integrator']) await field(page, role).check();
  await answer(page, 'Add', { Name: 'lab' });
  const token = await field(page, 'Token').inputValue();
  await button(page, 'Done').click();
  const complete = async (role, operation, input) => {
    const { body } = await post(origin, token, 'lease', { project: 'speed', role });
    expect((await post(origin, token, operation, { ...heldBy(body), ...input })).status).toBe(200);
  };
  async function pass(id, verb) {
    await named(page, 'link', id).first().click();
    await named(region(page, 'Idea'), 'button', verb).click();
    await answer(page, verb, { Reason: 'Sound.' });
    await page.getByText('Nothing waits for a review.').waitFor();
  }

  await button(page, 'Why no work?').click();
  await textIn(region(page, 'Why no work?')).toMatch(/Every check passes[^]*never seen/);
  await complete('proposer', 'propose', { title: '<b>Cache</b> it' });
  await region(page, 'Why no work?').getByText('Experimenter').click();
  await textIn(region(page, 'Why no work?')).toMatch(/The hypothesis gate has 1 waiting[^]*last saw the agent/);
  expect(await seriousProblems(page)).toEqual([]);
  await tab(page, 'Overview').click();
  await pass('hyp-1', 'Approve');
  await complete('experimenter', 'submit', { summary: 'Faster.', trials: [{ candidate: -3 }] });
  await pass('res-1', 'Accept');
  await textIn(region(page, 'Idea')).toMatch(/<b>Cache<\/b> it[^]*and so not adopted/);
  await complete('integrator', 'integrate', { results: ['res-1'], reference: 'pull/1' });

  await tab(page, 'History').click();
  await page.getByText('Integrations', { exact: true }).click();
  const integrations = named(page, 'table', 'Integrations');
  await textIn(integrations).toContain('not reported');
  await named(page, 'button', 'Record external outcome').click();
  await answer(page, 'Record', { Outcome: 'Declined', Reason: 'Closed.' });
  await named(page, 'button', 'Append correction').click();
  await answer(page, 'Append', { Outcome: 'Adopted', Reason: 'Merged by hand.' });
  await textIn(integrations).toMatch(/adopted\s+a correction/);

  await page.getByText('Audit events', { exact: true }).click();
  await named(page, 'link', '2 changes').first().click();
  await textIn(named(page, 'table', 'Public changes')).toMatch(
    /outcome: "adopted"[^]*out-2\s+New outcome\s+Event \d+\s*$/,
  );
  await named(page, 'link', /^Event/)
    .first()
    .click();
  await eventually(() => named(page, 'table', 'Audit events').locator('tbody tr').allInnerTexts()).toEqual([
    expect.stringMatching(/administrator\s+report\s+out-2/),
  ]);

  await tab(page, 'Agents').click();
  await chooseFromMenu(page, 'More for lab', 'Revoke for good');
  await answer(page, 'Revoke');
  await textIn(named(page, 'table', 'Agents')).toContain('revoked');
  await named(page, 'button', 'Export').click();
  const [download] = await Promise.all([page.waitForEvent('download'), answer(page, 'Export')]);
  const { text } = await admin.exportPart({ project: 'speed', format: 'jsonl' });
  expect([fs.readFileSync(await download.path(), 'utf8'), text]).toEqual([
    text,
    expect.stringContaining('Merged by hand.'),
  ]);
});
