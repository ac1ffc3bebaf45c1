// A scripted model on loopback that speaks each provider's protocol, and fails in any way that it is told to.
import http from 'node:http';
import { PROTOCOLS } from './model-protocols.js';

export const KEY_VARIABLE = 'SCRIPTED_MODEL_KEY';
export const KEY = ['scripted', 'key', '7f3a9c1e5b'].join('-');
export const HTTP_PROVIDERS = Object.keys(PROTOCOLS);

class Fault {
  constructor(how) {
    Object.assign(this, how);
  }
}

/** What a script can return in place of an answer. */
export const fault = {
  /** Quotes the key that it was sent, as some providers do. */
  wrongKey: () => new Fault({ error: 'key' }),
  rateLimit: (retryAfter = 0) => new Fault({ error: 'rate', headers: { 'retry-after': String(retryAfter) } }),
  overloaded: () => new Fault({ error: 'server', headers: { 'retry-after': '0' } }),
  tooLong: () => new Fault({ error: 'length' }),
  /** Never answers. Set the model's `timeout` low. */
  hang: () => new Fault({ hang: true }),
  hangUp: () => new Fault({ hangUp: true }),
  refusal: () => new Fault({ text: 'I will not help with that.', ending: 'refusal' }),
  /** By default in the middle of the JSON. Given an answer, just after all of it. */
  cutOff: (answer) => new Fault({ text: answer ? JSON.stringify(answer) : '{"reason": "It is', ending: 'length' }),
  /** Any text in place of JSON. */
  text: (text = 'Looks fine to me!') => new Fault({ text }),
  /** A good answer, for which it counts this many tokens of input. */
  counting: (inputTokens, answer) => new Fault({ text: JSON.stringify(answer), inputTokens }),
  http: (status, body, headers) => new Fault({ status, body, headers }),
};

/**
 *     const server = await startModelServer(({ system, input, schema }) => ({ title: 'An answer' }));
 *     onTestFinished(server.close);
 *     await server.addTo(api);
 *
 * A script returns the answer or a `fault`, and may be async. `server.script` can be replaced, and what is pushed onto
 * `server.next` is sent first. `server.heard` holds every request, and `server.mostAtOnce` the most that were open.
 * Probes of the context length go to `server.probes`, and reach the script only if `server.answersProbes` is false.
 */
export async function startModelServer(script) {
  const model = { script, next: [], heard: [], mostAtOnce: 0, probes: [], answersProbes: true };
  let open = 0;

  async function respond(request, response) {
    const raw = Buffer.concat(await request.toArray()).toString();
    const [provider, protocol] = Object.entries(PROTOCOLS).find(([, { route }]) => route.test(request.url)) ?? [];
    const send = (status, body, headers) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(typeof body === 'string' ? body : JSON.stringify(body));
    if (!protocol || request.method !== 'POST') return send(404, { error: { message: 'No such route.' } });

    const body = JSON.parse(raw);
    const heard = { provider, url: request.url, raw, body, ...protocol.read(body, request.headers) };
    const isProbe = heard.system.includes('a test of your context length');
    (isProbe ? model.probes : model.heard).push(heard);
    const unknownKey = heard.key !== KEY && !(provider === 'compatible' && heard.key === undefined);
    const answer = () => (isProbe && model.answersProbes ? {} : (model.next.shift() ?? model.script(heard)));
    const given = unknownKey ? fault.wrongKey() : await answer();
    const how = given instanceof Fault ? given : { text: JSON.stringify(given) };

    if (how.hang) return undefined;
    if (how.hangUp) return response.destroy();
    if (how.error) return send(...protocol.error(how.error, heard.key), how.headers);
    if (how.status) return send(how.status, how.body, how.headers);
    const inputTokens = how.inputTokens ?? Math.ceil((heard.system.length + heard.input.length) / 3);
    const reply = protocol.reply({ ending: 'done', ...how, inputTokens, outputTokens: how.text.length }, body);
    if (!body.stream) return send(200, reply);
    const events = protocol.events(reply).map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    return send(200, events.join(''), { 'content-type': 'text/event-stream' });
  }

  const server = http.createServer((request, response) => {
    model.mostAtOnce = Math.max(model.mostAtOnce, ++open);
    respond(request, response)
      .catch((error) => response.writeHead(400).end(JSON.stringify({ error: { message: `Script: ${error.stack}` } })))
      .finally(() => open--);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${server.address().port}`;

  /** What `models.save` takes. Only `compatible` works without `env`. */
  const settings = (provider = 'compatible', more = {}) => ({
    name: 'scripted',
    provider,
    model: PROTOCOLS[provider].model,
    url: url + PROTOCOLS[provider].base,
    window: 200_000,
    ...(provider === 'compatible' ? {} : { keyVariable: KEY_VARIABLE }),
    ...more,
  });

  return Object.assign(model, {
    url,
    settings,
    /** For a Cutpoint in another process. */
    env: { [KEY_VARIABLE]: KEY },
    /** Sets it up in a router of this process. The first model takes every role. */
    async addTo(api, provider, more) {
      process.env[KEY_VARIABLE] = KEY;
      await api.models.save(settings(provider, more));
    },
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(() => resolve()));
    },
  });
}
