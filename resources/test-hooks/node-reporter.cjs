// A reporter for node:test, whose JUnit report does not say which file a test is in.
const fs = require('node:fs');
const path = require('node:path');

const REPORT = path.join(__dirname, '..', 'reports', `${process.pid}.node`);

module.exports = async function* report(events) {
  const open = [];
  for await (const { type, data } of events) {
    if (type === 'test:stdout' || type === 'test:stderr') yield data.message;
    if (type === 'test:start') open.splice(data.nesting, Infinity, data.name);
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const { name, nesting, skip, todo, details } = data;
    const file = data.file?.replace(/^file:\/\//, '') ?? '';
    const isFile = nesting === 0 && path.resolve(name) === file;
    const failed = type === 'test:fail';
    if (details?.type === 'suite' && !skip && !failed) continue;
    // A file that ends before its first test is reported as one test that passed.
    const endedEarly = isFile && !failed && fs.readFileSync(file, 'utf8').includes('node:test');
    const isGroup = isFile || (details?.type === 'suite' && details.error?.failureType !== 'subtestsFailed');
    const status = skip || todo ? 'skipped' : !failed && !endedEarly ? 'passed' : isGroup ? 'unloaded' : 'failed';
    if (details?.type === 'suite' && status === 'failed') continue;
    const id = [file, ...(isFile ? [] : [...open.slice(0, nesting), name])].filter(Boolean).join(' > ');
    const message = failed ? String(details?.error?.cause?.message ?? details?.error?.message ?? '') : '';
    fs.appendFileSync(REPORT, `${JSON.stringify({ id, status, message })}\n`);
    if (failed) yield `${id}: ${message}\n`;
  }
};
