/** Claude Code wraps pasted text in two marker lines, after an empty line. The person typed none of them. */
const MARK = /^\n*<pasted_content id="\w+">\n|<pasted_content id="\w+">\n|\n<\/pasted_content id="\w+">(\n$)?/g;

export const stripPasteMarks = (text: string): string => text.replace(MARK, '');
