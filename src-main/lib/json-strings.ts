// Lists, changes and masks the strings in a JSON value, at any depth.
import { maskSecrets } from '../platform/secrets/secrets';

export function collectStrings(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(collectStrings) : [];
}

export function mapStrings<T>(value: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(value), (_, field: unknown) =>
    typeof field === 'string' ? change(field) : field,
  ) as T;
}

/** The very same record, if it holds no secret. `known` are values that are secret whatever they look like. */
export async function maskStrings<T>(value: T, known: string[] = []): Promise<T> {
  const texts = [...new Set(collectStrings(value))];
  // Most records hold none, and one search of the whole is much faster than one of each text.
  const whole = texts.join('\n\0\n');
  if ((await maskSecrets(whole, known)) === whole) return value;
  const masked = new Map<string, string>();
  for (const text of texts) masked.set(text, await maskSecrets(text, known));
  return mapStrings(value, (text) => masked.get(text) ?? text);
}
