/** Claude Code sets pasted text between two lines of its own, after an empty one. The person typed none of them. */
const MARK = /^\n*<pasted_content id="\w+">\n|<pasted_content id="\w+">\n|\n<\/pasted_content id="\w+">(\n$)?/g;

export const withoutPasteMarks = (text: string): string => text.replace(MARK, '');
