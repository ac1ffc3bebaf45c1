// A model on loopback that makes the tool calls it is handed, in the wire format of whichever agent asks.
import http from 'node:http';

const events = (list) => list.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
const CLOSING = 'Done.';

function anthropic(call, id) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [content_block, delta] = call
    ? [
        { type: 'tool_use', id: `toolu_${id}`, name: call.name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(call.input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: CLOSING },
      ];
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage };
  return events([
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ]);
}

function openAi(call, id) {
  const named = { call_id: `call_${id}`, name: call?.name };
  let item = { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text: CLOSING }] };
  if (typeof call?.input === 'string') item = { type: 'custom_tool_call', ...named, input: call.input };
  else if (call) item = { type: 'function_call', ...named, arguments: JSON.stringify(call.input) };
  const response = { id: `resp_${id}`, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } };
  return events([
    { type: 'response.created', response },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response },
  ]);
}

function google(call) {
  const parts = [call ? { functionCall: { name: call.name, args: call.input } } : { text: CLOSING }];
  const usageMetadata = { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 };
  const candidates = [{ content: { role: 'model', parts }, finishReason: 'STOP' }];
  return `data: ${JSON.stringify({ candidates, usageMetadata })}\n\n`;
}

const FORMATS = [
  [/\/v1\/messages(\?|$)/, anthropic],
  [/\/v1\/responses$/, openAi],
  [/:streamGenerateContent/, google],
];

/** Push `{ name, input }` onto `calls`. With none left, the model ends its turn. `heard` is all that it was sent. */
export async function startModel() {
  const model = { calls: [], heard: [] };
  const server = http.createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const format = FORMATS.find(([route]) => route.test(request.url))?.[1];
    if (!format || request.method !== 'POST') return response.writeHead(404).end('{}');
    model.heard.push(body);
    // Without tools it is a side question, such as for the session's title.
    const call = JSON.parse(body).tools?.length > 0 ? model.calls.shift() : undefined;
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(format(call, model.heard.length));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}` });
}
