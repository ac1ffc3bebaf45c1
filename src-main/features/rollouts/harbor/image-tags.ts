// Chooses the tag of a language's official image from the version that a project names, which may be a range.

/** For each language: the release that is used unless the project rules it out, and the others in order of choice. */
const RELEASES = {
  python: ['3.12', '3.13', '3.14', '3.11', '3.10', '3.9', '3.8', '3.7'],
  rust: ['1'],
  go: ['1.26'],
  node: ['22', '24', '26', '20', '18', '16', '14'],
};
export type ImageLanguage = keyof typeof RELEASES;

const ANY_VERSION = /^(|\*|latest|stable|node|lts|lts\/\*)$/;
const EXACT = /^(?:==?|v)?(\d+(?:\.\d+){0,2})(?:\.[x*])*$/;
const BOUND = /(>=|<=|==|!=|~=|[<>^~=])?\s*v?(\d+(?:\.\d+)*)/g;

/** Compares as far as both go, so the newest patch of 3.12 counts as 3.12.4. */
function compareVersions(release: string, version: string, length = Infinity): number {
  const [ours, theirs] = [release, version].map((text) => text.split('.').map(Number));
  const differences = ours?.slice(0, length).map((part, at) => part - (theirs?.[at] ?? part));
  return differences?.find((difference) => difference !== 0) ?? 0;
}

function meetsBound(release: string, operator: string | undefined, version: string): boolean {
  const order = compareVersions(release, version);
  const parts = version.split('.');
  // Such as `<3.12.4`, which rules out only some patches of the release.
  const isFiner = parts.slice(release.split('.').length).some((part) => part !== '0');
  switch (operator) {
    case '>=':
    case '>':
      return order >= 0;
    case '<':
      return order < 0 || (order === 0 && isFiner);
    case '<=':
      return order <= 0;
    case '!=':
      return order !== 0 || isFiner;
    case '^':
      return order >= 0 && compareVersions(release, version, 1) === 0;
    case '~=':
      return order >= 0 && compareVersions(release, version, parts.length - 1) === 0;
    default:
      return order === 0;
  }
}

export const defaultImageTag = (language: ImageLanguage): string => RELEASES[language][0] ?? 'latest';

/** Undefined if no release is known to fit. Ranges are npm's or Python's. */
export function chooseImageTag(language: ImageLanguage, version = ''): string | undefined {
  if (ANY_VERSION.test(version)) return defaultImageTag(language);
  const exact = EXACT.exec(version.trim())?.[1];
  // Before 1.21, go.mod named only the level of the language, and its dependencies may need a later Go.
  if (exact) return language === 'go' && compareVersions(exact, '1.21') < 0 ? defaultImageTag(language) : exact;
  if (/[a-uwyz]/i.test(version)) return undefined;
  const fits = (release: string, range: string): boolean =>
    [...range.matchAll(BOUND)].every(([, operator, bound = '']) => meetsBound(release, operator, bound));
  return RELEASES[language].find((release) => version.split('||').some((range) => fits(release, range)));
}
