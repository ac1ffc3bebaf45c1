import type { z } from 'zod';

/** The lines of a program's output that match the schema. Others, such as notices or half a line, are skipped. */
export function parseJsonLines<Line>(text: string, schema: z.ZodType<Line>): Line[] {
  return text.split('\n').flatMap((line) => {
    try {
      return [schema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}
