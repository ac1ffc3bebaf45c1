export const splitWords = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);
export const splitTrimmedLines = (text: string): string[] => text.split('\n').flatMap((line) => line.trim() || []);

/** Returns a test of whether a text holds every word of `query`, in any case. */
export function matchAllWords(query: string): (text: string) => boolean {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

export const toggleItem = (list: string[], item: string): string[] =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
