// Runs axe on a page as it stands.
import axe from 'axe-core';

const SERIOUS = new Set(['serious', 'critical']);

/** One line for each element that breaks a rule which axe calls serious or critical. */
export async function seriousProblems(page) {
  // Evaluated, not added as a script tag, which the page's content policy would refuse.
  if (!(await page.evaluate(() => 'axe' in globalThis))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ['violations'] }));
  return violations
    .filter(({ impact }) => SERIOUS.has(impact))
    .flatMap(({ id, nodes }) => nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`));
}
