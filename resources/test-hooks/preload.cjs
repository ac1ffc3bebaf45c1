// Node loads this at its start. If the program is a test runner, it is given the flags for its JSON report.
const fs = require('node:fs');
const path = require('node:path');

const report = (format) => path.join(__dirname, '..', 'reports', `${process.pid}.${format}`);
const RUNNERS = [
  {
    program: /\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/,
    replaced: /^--outputFile(=|$)/,
    flags: ['--json', `--outputFile=${report('jest')}`],
  },
  {
    program: /\/vitest\/vitest\.mjs$/,
    replaced: /^--(outputFile(\.\w+)?|reporter)(=|$)/,
    flags: ['--reporter=default', '--reporter=json', `--outputFile.json=${report('jest')}`],
  },
  {
    program: /\/mocha\/bin\/_?mocha(\.js)?$/,
    replaced: /^(-R|-O|--reporter(-options?)?)(=|$)/,
    flags: ['--reporter=json', `--reporter-option=output=${report('mocha')}`],
  },
];

const [, script = '', ...given] = process.argv;
const program = fs.existsSync(script) ? fs.realpathSync(script) : '';
const runner = RUNNERS.find((one) => one.program.test(program));
if (runner) {
  fs.writeFileSync(report('started'), '');
  const isValue = (at) => runner.replaced.test(given[at - 1] ?? '') && !given[at - 1].includes('=');
  const kept = given.filter((word, at) => !runner.replaced.test(word) && !isValue(at));
  kept.splice(kept.includes('--') ? kept.indexOf('--') : kept.length, 0, ...runner.flags);
  process.argv.splice(2, given.length, ...kept);
}
// What the tests themselves start is not ours to report on.
if (runner || process.env.NODE_TEST_CONTEXT) {
  const ours = process.env.CUTPOINT_NODE_OPTIONS ?? '';
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS ?? '').replace(ours, '').trim();
  delete process.env.CUTPOINT_NODE_OPTIONS;
}
