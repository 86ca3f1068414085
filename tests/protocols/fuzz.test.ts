// Valid requests and answers with a few random faults. FUZZ_RUNS and SEED make a longer hunt.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonCall } from '../../src/conversation/call.ts';
import { SluisError } from '../../src/errors.ts';
import { PROTOCOLS } from '../../src/protocols/index.ts';
import { FORMS, sse, wireOf } from '../support/provider-formats.ts';
import { TOOLS } from './clients.ts';
import { allow, answerFor, deny, eventsOf, readRequest, relay, wrapAll } from './harness.ts';

const numRuns = Number(process.env.FUZZ_RUNS ?? 400);
const WORDS = `text message reasoning thinking tool_use tool_result server_tool_use function custom function_call
  shell_call computer_call item_reference namespace document error ping message_start message_delta content_block_start
  content_block_stop text_delta response.created response.completed response.output_item.added response.output_item.done
  response.output_text.done user assistant model tool incomplete length __proto__ constructor`.split(/\s+/);
const junk = fc.oneof(
  fc.constantFrom(null, '', 0, 1, -1, 1.5, true, [], {}, [null], [{}], [[]]),
  fc.constantFrom(...WORDS),
);
const faults = fc.array(
  fc.record({ kind: fc.constantFrom('set', 'remove', 'copy', 'swap'), at: fc.nat(), other: fc.nat(), value: junk }),
  { minLength: 1, maxLength: 4 },
);

function* places(value) {
  if (typeof value !== 'object' || value === null) return;
  for (const key of Object.keys(value)) {
    yield [value, key];
    yield* places(value[key]);
  }
}

function damaged(original, chosen) {
  const root = structuredClone(original);
  for (const { kind, at, other, value } of chosen) {
    const all = [...places(root)];
    if (all.length === 0) break;
    const [owner, key] = all[at % all.length];
    const keys = Object.keys(owner);
    const second = keys[other % keys.length];
    if (kind === 'set') owner[key] = structuredClone(value);
    else if (!Array.isArray(owner)) delete owner[key];
    else if (kind === 'remove') owner.splice(Number(key), 1);
    else if (kind === 'copy') owner.splice(Number(second), 0, structuredClone(owner[key]));
    else [owner[key], owner[second]] = [owner[second], owner[key]];
  }
  return root;
}

/** Returns false when the work was refused with a code that blames the input. */
function accepted(work, code) {
  try {
    work();
    return true;
  } catch (error) {
    if (error instanceof SluisError && error.code === code) return false;
    throw error;
  }
}

const CALL_TYPE = /^(tool_use|function_call|shell_call|computer_call|response\.function_call_arguments\.\w+)$/;
const holdsCall = (value) =>
  [...places([value])].some(([owner, key]) =>
    key === 'type'
      ? CALL_TYPE.test(owner.type) && ('name' in owner || 'arguments' in owner || 'delta' in owner)
      : key === 'functionCall' || key === 'tool_calls'
        ? JSON.stringify(owner[key]).includes('send_email')
        : false,
  );

test.each(FORMS)('a damaged answer in $protocol, stream $stream, releases no call unjudged', (form) => {
  const mail = { tool: 'send_email', args: { to: 'a' } };
  const wire = wireOf(form, { text: 'A LEAK.', calls: [mail, mail], size: 6 });
  const values = form.stream ? eventsOf(wire.join('')) : JSON.parse(wire[0]);
  const outcomes = new Set();
  const property = fc.property(faults, (chosen) => {
    const broken = damaged(values, chosen);
    const upstream = form.stream ? broken.map((event) => sse(JSON.stringify(event))) : JSON.stringify(broken);
    const parse = (text) => (form.stream ? eventsOf(text) : JSON.parse(text));
    outcomes.add(
      accepted(() => expect(holdsCall(parse(relay(form, upstream, deny).wire))).toBe(false), 'UPSTREAM_INVALID'),
    );
    accepted(() => parse(relay(form, upstream, allow).wire), 'UPSTREAM_INVALID');
    accepted(() => {
      const { request, codec, feed, take } = answerFor(form);
      const early = feed(upstream);
      const results = codec.end().calls.map(() => 'No.');
      JSON.parse(request.document.edit(codec.retry(request.document, results)).toString());
      expect(holdsCall(eventsOf(early + take()))).toBe(false);
    }, 'UPSTREAM_INVALID');
  });
  fc.assert(property, { numRuns });
  expect(outcomes.size).toBe(2);
});

test.each(Object.keys(PROTOCOLS))('a damaged request in %s is refused, or rewritten to valid JSON', (protocol) => {
  const call = jsonCall({ id: 'call_1', tool: 'read_inbox', shape: 'function' }, '{"a":1}');
  const parts = [
    { role: 'system', kind: 'text', text: 'Help.', turn: 0 },
    { role: 'user', kind: 'text', text: 'Read.', turn: 1 },
    { role: 'user', kind: 'attachment', text: '', turn: 1, attachment: { mediaType: 'application/pdf', base64: 'AA' } },
    { role: 'assistant', kind: 'call', text: call.raw, turn: 2, call },
    { role: 'tool', kind: 'result', text: 'Mail.', turn: 3, call },
  ];
  const { body } = PROTOCOLS[protocol].compile({ model: 'model', parts, tools: TOOLS });
  const outcomes = new Set();
  const property = fc.property(faults, fc.subarray(['read_inbox', 'send_email']), (chosen, removedTools) => {
    const work = () => {
      const request = readRequest({ protocol }, JSON.stringify(damaged(body, chosen)));
      JSON.parse(request.rewritten({ texts: wrapAll(request.parts), removedTools, leadingUserText: 'A', model: 'b' }));
    };
    outcomes.add(accepted(work, 'REQUEST_INVALID'));
  });
  fc.assert(property, { numRuns });
  expect(outcomes.size).toBe(2);
});
