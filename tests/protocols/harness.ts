// Drives one adapter without the gate, so that a test chooses the decisions.
import { eventReader } from '../../src/exchange/events.ts';
import { CheckedOutlet } from '../../src/exchange/outlet.ts';
import { PROTOCOLS } from '../../src/protocols/index.ts';
import { parseJson } from '../../src/text/json.ts';

const PATHS = { chat: '/v1/chat/completions', responses: '/v1/responses', anthropic: '/v1/messages' };
const EMPTY = {
  chat: { messages: [] },
  responses: { input: [] },
  anthropic: { messages: [] },
  gemini: { contents: [] },
};

export const NOTICE = 'Withheld.';

export function targetOf(line) {
  const [method, address] = line.split(' ');
  const [path, query] = address.split('?');
  return { method, path, query: new URLSearchParams(query) };
}

/** `body` is JSON text, or fields to add to an empty request. */
export function readRequest({ protocol, stream = false }, body = {}) {
  const text =
    typeof body === 'string' ? body : JSON.stringify({ ...EMPTY[protocol], ...(stream && { stream }), ...body });
  const document = parseJson(text, { what: 'The request body' });
  const path =
    PATHS[protocol] ?? `/v1beta/models/model:${stream ? 'streamGenerateContent?alt=sse' : 'generateContent'}`;
  const request = PROTOCOLS[protocol].read(document, targetOf(`POST ${path}`));
  const rewritten = (rewrite) =>
    document.edit(request.rewrite({ texts: [], removedTools: [], ...rewrite }).edits).toString();
  return { ...request, ...request.conversation, document, rewritten };
}

export const wrapAll = (parts) => parts.filter(({ path }) => path).map((part) => ({ part, before: '<', after: '>' }));

/** Replaces the word LEAK, and holds back as much text as could be the start of it. */
function censor() {
  let text = '';
  let from = 0;
  const edits = [];
  return {
    edits,
    push(piece) {
      text += piece;
      for (let start = text.indexOf('LEAK', from); start >= 0; start = text.indexOf('LEAK', from)) {
        from = start + 4;
        edits.push({ start, end: from, replacement: '[cut]', finding: { kind: 'secret' } });
      }
      return text.length - (/L(?:EA?)?$/.exec(text)?.[0].length ?? 0);
    },
    end() {},
  };
}

export function answerFor(form, body = {}) {
  const request = readRequest(form, body);
  const outlet = new CheckedOutlet(censor);
  const codec = request.answer(outlet);
  const take = () => {
    outlet.endText();
    return outlet.take();
  };
  return {
    request,
    codec,
    take,
    /** Feeds framed events, or a body as a value or as text. Returns what has gone out by then. */
    feed(upstream) {
      if (form.stream) eventReader((data, event) => codec.read(data, event))(Buffer.from([upstream].flat().join('')));
      else for (const body of [upstream].flat()) codec.read(typeof body === 'string' ? body : JSON.stringify(body));
      return outlet.take();
    },
  };
}

export const allow = (call) => (call.malformed ? null : call);
export const deny = () => null;
export const denyMail = (call) => (call.tool === 'send_email' ? null : allow(call));

/** One whole answer. `early` went out before the decision, and `wire` is all that the client gets. */
export function relay(form, upstream, decide = allow, body = {}) {
  const { codec, feed, take } = answerFor(form, body);
  const fed = feed(upstream);
  const proposal = codec.end();
  const early = fed + take();
  const calls = proposal.calls.map(decide);
  const { repair } = codec.release({ calls, notice: calls.includes(null) ? NOTICE : '' });
  return { proposal, early, repair, wire: early + take() };
}

export const eventsOf = (wire) => [...wire.matchAll(/^data: (\{.*)$/gm)].map(([, data]) => JSON.parse(data));
