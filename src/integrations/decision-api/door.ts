// The gate over HTTP, for programs that call their provider themselves.
import type { IncomingMessage } from 'node:http';
import { asSluisError, SluisError } from '../../errors.ts';
import { decodedRequest } from '../../exchange/encoding.ts';
import { errorResponse, type HttpResponse } from '../../exchange/http.ts';
import { bodyLimit } from '../../gateway/forwarder.ts';
import type { Claim, InFlight } from '../../gateway/in-flight.ts';
import { readBody, signalOf, writeResponse } from '../../gateway/node-http.ts';
import type { Door, Services } from '../../gateway/services.ts';
import { PROTOCOLS } from '../../protocols/index.ts';
import { parseJson } from '../../text/json.ts';
import { authorize, inspect, resume, scan } from './endpoints.ts';
import { litellmGuardrail } from './litellm.ts';
import type { Endpoint } from './request.ts';

const ENDPOINTS = new Map<string, Endpoint>([
  ['/sluis/v1/scan', scan],
  ['/sluis/v1/inspect', inspect],
  ['/sluis/v1/authorize', authorize],
  ['/sluis/v1/resume', resume],
  // LiteLLM adds the last two segments to its `api_base`.
  ['/sluis/v1/beta/litellm_basic_guardrail_api', litellmGuardrail],
]);

async function answer(services: Services, incoming: IncomingMessage, claim: Claim): Promise<HttpResponse> {
  const { method = '', url: path = '', headers } = incoming;
  const endpoint = method === 'POST' ? ENDPOINTS.get(path.replace(/\/?(?:\?.*)?$/, '')) : undefined;
  if (!endpoint)
    throw new SluisError('NOT_FOUND', `The decision API takes POST at ${[...ENDPOINTS.keys()].join(', ')}.`);
  const admitted = await services.admission.admit({ headers, path });
  const limit = bodyLimit(services.config);
  const sent = await readBody(incoming, limit, claim);
  const { body: bytes } = await decodedRequest({ method, path, headers, body: sent }, limit);
  if (bytes !== sent) claim.add(bytes.length);
  const body = await endpoint({ services, admitted, body: parseJson(bytes, { what: 'The request body' }) });
  return { status: 200, headers: { 'content-type': 'application/json' }, body };
}

export function decisionDoor(services: Services, inFlight: InFlight): Door {
  return {
    async handle(incoming, response) {
      let claim: Claim | undefined;
      let answered: HttpResponse;
      try {
        claim = inFlight.claim();
        answered = await answer(services, incoming, claim);
      } catch (cause) {
        const error = asSluisError(cause);
        if (!signalOf(incoming.socket).aborted) services.events.emit('problem', error);
        answered = errorResponse(PROTOCOLS.chat, error);
      }
      await writeResponse(response, answered, services.config.timeouts.client * 1000).finally(() => claim?.release());
    },
  };
}
