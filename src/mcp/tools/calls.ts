// A tool call, from the client's request to the result that it gets.
import { randomUUID } from 'node:crypto';
import { INVALID_PARAMS } from '@modelcontextprotocol/server';
import { jsonCall } from '../../conversation/call.ts';
import type { ToolCall } from '../../conversation/types.ts';
import { SluisError } from '../../errors.ts';
import { payloadHash } from '../../gate/approvals.ts';
import { unavailable } from '../../gate/recorder.ts';
import type { Settlement } from '../../gate/turn.ts';
import { declaresMode } from '../asks.ts';
import type { Checkpoint } from '../checkpoint.ts';
import type { Relay } from '../relay.ts';
import { type Round, Rounds } from '../rounds.ts';
import type { Exchange, McpProxy } from '../types.ts';
import { HEADER_MISMATCH, paramHeaders, paramMismatch } from '../wire/headers.ts';
import { type Fields, fault, fieldsOf, isModern, listOf, type Reply, resultOf, toolError } from '../wire/messages.ts';
import { exactJson, shieldNumbers } from '../wire/numbers.ts';
import type { Catalog, Tool } from './catalog.ts';

const APPROVAL = 'sluis_approval';

/** Leaves out how a reviewer would approve, which is the last line of a notice. */
const questionFor = ({ notice }: Settlement) => ({
  method: 'elicitation/create',
  params: {
    message: notice.slice(0, notice.lastIndexOf('\n')),
    requestedSchema: {
      type: 'object',
      properties: { approve: { type: 'boolean', title: 'Run this call', default: false } },
      required: ['approve'],
    },
  },
});

const pendingId = ({ rulings: [ruling] }: Settlement): string | undefined =>
  ruling?.approval?.status === 'pending' ? ruling.approval.id : undefined;

export const callOf = (tool: string, args: unknown, id: string = randomUUID()): ToolCall =>
  jsonCall({ id, tool, shape: 'mcp' }, exactJson(args ?? {}));

export class Calls {
  readonly #proxy: McpProxy;
  readonly #checkpoint: Checkpoint;
  readonly #catalog: Catalog;
  readonly #relay: Relay;
  readonly #rounds: Rounds;

  constructor(proxy: McpProxy, checkpoint: Checkpoint, catalog: Catalog, relay: Relay) {
    this.#proxy = proxy;
    this.#checkpoint = checkpoint;
    this.#catalog = catalog;
    this.#relay = relay;
    this.#rounds = new Rounds(proxy.store.keyring);
  }

  async answer(exchange: Exchange): Promise<Reply> {
    const { params, admitted, headers } = exchange;
    if (typeof params.name !== 'string') return fault(INVALID_PARAMS, 'The call needs the name of a tool.');
    const tool = await this.#catalog.find(exchange, params.name);
    if (!tool) {
      await this.#checkpoint.refuse(admitted, 'TOOL_NOT_OFFERED');
      return fault(INVALID_PARAMS, 'Unknown tool: no server lists this name.');
    }
    if (tool.held) {
      await this.#checkpoint.refuse(admitted, 'TOOL_HELD', tool.server);
      return toolError(params, `[sluis] This tool is held for review, and did not run. ${tool.held}`);
    }
    const mismatch = headers && paramMismatch(headers, tool.listed.inputSchema, params.arguments);
    if (mismatch) return fault(HEADER_MISMATCH, mismatch);
    try {
      return await this.#run(exchange, tool, callOf(params.name, params.arguments));
    } catch (error) {
      if (!(error instanceof SluisError && error.code === 'REQUEST_REFUSED')) throw error;
      return toolError(params, `[sluis] ${error.message}`);
    }
  }

  async #run(exchange: Exchange, tool: Tool, proposed: ToolCall): Promise<Reply> {
    const { params, admitted, signal } = exchange;
    const key = payloadHash(this.#proxy.store, admitted.caller.tenant, proposed);
    const round: Round | undefined = 'requestState' in params ? this.#rounds.redeem(key, params.requestState) : {};
    if (!round) return fault(INVALID_PARAMS, 'This requestState is used up, or belongs to another call.');
    const { sent, approvalId, serverState } = round;
    if (approvalId) await this.#decide(exchange, approvalId, fieldsOf(params.inputResponses)[APPROVAL]);

    const call = sent ? jsonCall({ id: sent.id, tool: proposed.tool, shape: proposed.shape }, sent.raw) : proposed;
    const asksClient = admitted.caller.chat_approval && declaresMode(this.#relay.capabilitiesOf(exchange));
    const waitMs = asksClient ? 0 : this.#proxy.holdMs;
    const authorize = () => {
      const { policy, tools } = this.#catalog.view(admitted.policy);
      return this.#checkpoint.authorize(admitted, { call, policy, tools, waitMs, signal, continues: sent?.id });
    };
    let settlement = await authorize();
    const asked = asksClient && !approvalId ? pendingId(settlement) : undefined;
    if (asked && isModern(params)) {
      const requestState = this.#rounds.issue(key, { approvalId: asked });
      const inputRequests = { [APPROVAL]: questionFor(settlement) };
      return { result: { resultType: 'input_required', inputRequests, requestState } };
    }
    if (asked && exchange.ask) {
      await this.#decide(exchange, asked, resultOf(await exchange.ask(questionFor(settlement), signal)));
      signal.throwIfAborted();
      settlement = await authorize();
    }
    const release = settlement.rulings[0]?.release;
    if (!release) {
      const again = pendingId(settlement) ? '\n- Once it is approved, repeat the call with the same arguments.' : '';
      return toolError(params, settlement.notice + again, settlement.withheld);
    }

    const sending: Fields = { ...params, name: tool.listed.name, requestState: serverState };
    if (!sent) sending.inputResponses = undefined;
    if (release.raw !== proposed.raw) sending.arguments = JSON.parse(`${shieldNumbers(Buffer.from(release.raw))}`);
    const headers = isModern(params) ? paramHeaders(tool.listed.inputSchema, sending.arguments) : undefined;
    const reply = await this.#relay.send(exchange, tool.upstream, { params: sending, call: release, headers });
    const result = resultOf(reply);
    if (result.resultType === 'input_required') {
      result.requestState = this.#rounds.issue(key, {
        sent: { id: release.id, raw: release.raw },
        serverState: result.requestState,
      });
    }
    // A reviewer changed the arguments, which the model cannot know.
    if (settlement.notice) listOf(result.content).push({ type: 'text', text: settlement.notice });
    return reply;
  }

  /** A dialog that was only closed leaves the call in the inbox. */
  async #decide({ admitted: { caller } }: Exchange, approvalId: string, answer: unknown): Promise<void> {
    const { action, content } = fieldsOf(answer);
    if (action !== 'accept' && action !== 'decline') return;
    const status = action === 'accept' && fieldsOf(content).approve === true ? 'approved' : 'rejected';
    const by = `client:${caller.user ?? caller.key_id}`;
    await this.#proxy.store.decideApproval(caller.tenant, approvalId, { status, by }).catch(unavailable);
  }
}
