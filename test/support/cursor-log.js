// Records of a Cursor transcript.
const row = (role, block) => ({ role, message: { content: [block] } });

export const userText = (text) => row('user', { type: 'text', text });
export const query = (words, before = '') => userText(`${before}<user_query>\n${words}\n</user_query>`);
export const reply = (text) => row('assistant', { type: 'text', text });
export const use = (name, input) => row('assistant', { type: 'tool_use', name, input });
