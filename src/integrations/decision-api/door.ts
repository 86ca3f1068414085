// The gate over HTTP, for programs that call their provider themselves.
import type { IncomingMessage } from 'node:http';
import { asSluisError } from '../../errors.ts';
import { errorResponse, type HttpResponse } from '../../exchange/http.ts';
import type { BulkLane } from '../../gateway/bulk.ts';
import { bodyLimit, permitOf } from '../../gateway/forwarder.ts';
import type { Claim, InFlight } from '../../gateway/in-flight.ts';
import { readRequest, signalOf, writeResponse } from '../../gateway/node-http.ts';
import type { Door, Services } from '../../gateway/services.ts';
import { PROTOCOLS } from '../../protocols/index.ts';
import { answerDecision, endpointFor } from './routes.ts';

async function answer(
  services: Services,
  incoming: IncomingMessage,
  claim: Claim,
  bulk?: BulkLane,
): Promise<HttpResponse> {
  const { method = '', url: path = '', headers } = incoming;
  endpointFor({ method, path });
  const permit = permitOf(await services.admission.admit({ headers, path }), services.config);
  const request = await readRequest(incoming, bodyLimit(services.config), claim);
  return bulk?.takes(request) ? bulk.forward(request, permit) : answerDecision(request, services, permit);
}

export function decisionDoor(services: Services, inFlight: InFlight, bulk?: BulkLane): Door {
  return {
    async handle(incoming, response) {
      let claim: Claim | undefined;
      let answered: HttpResponse;
      try {
        claim = inFlight.claim();
        answered = await answer(services, incoming, claim, bulk);
      } catch (cause) {
        const error = asSluisError(cause);
        if (!signalOf(incoming.socket).aborted) services.events.emit('problem', error);
        answered = errorResponse(PROTOCOLS.chat, error);
      }
      await writeResponse(response, answered, services.config.timeouts.client * 1000).finally(() => claim?.release());
    },
  };
}
