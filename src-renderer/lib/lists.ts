export const splitWords = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);
export const splitTrimmedLines = (text: string): string[] => text.split('\n').flatMap((line) => line.trim() || []);

export const toggleItem = (list: string[], item: string): string[] =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
