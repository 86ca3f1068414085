// Middleware for LangChain.js and LangGraph.
import { type AgentMiddleware, createMiddleware } from 'langchain';
import { SluisError } from '../../errors.ts';
import { waitForApproval } from './interrupts.ts';
import { GuardedChatModel, type LangChainOptions } from './model.ts';

export { type ApprovalInterrupt, waitForApproval } from './interrupts.ts';
export { type GuardedChatModel, guardModel, type LangChainOptions } from './model.ts';
export { type ProvenanceRetriever, withProvenance } from './retriever.ts';

/** For `createAgent`. In a list it goes last, so that no other middleware takes another model. */
export const sluisMiddleware = (options: LangChainOptions): AgentMiddleware =>
  createMiddleware({
    name: 'sluis',
    async wrapModelCall(request, handler) {
      let guarded = false;
      const model = new GuardedChatModel(request.model, options, () => (guarded = true));
      const answer = await handler({ ...request, model });
      if (guarded) return answer;
      throw new SluisError('USAGE', 'A later middleware answered without the gate. Put sluisMiddleware() last.');
    },
    afterAgent: {
      canJumpTo: ['model'],
      async hook({ messages }, { configurable }) {
        // Without a checkpointer a run cannot pause, so it ends with the notice.
        const released = configurable?.__pregel_checkpointer && (await waitForApproval(messages, options));
        return released ? { jumpTo: 'model' } : undefined;
      },
    },
  });
