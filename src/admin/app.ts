// Puts the admin API and the console together.
import { type FastifyError, type FastifyInstance, type FastifyReply, type FastifyRequest, fastify } from 'fastify';
import { asSluisError, SluisError } from '../errors.ts';
import type { Services } from '../gateway/services.ts';
import { parseJson } from '../text/json.ts';
import type { ConsoleSettings } from './config.ts';
import { checkHost, checkOrigin, SECURITY_HEADERS } from './guards.ts';
import { openApiDocument } from './openapi.ts';
import { servePages } from './pages.ts';
import { Playground } from './playground.ts';
import { type Access, type Admin, API_ROOT, admit, type Route } from './route.ts';
import { approvalRoutes } from './routes/approvals.ts';
import { evaluationRoutes } from './routes/evaluations.ts';
import { keyRoutes } from './routes/keys.ts';
import { overviewRoutes } from './routes/overview.ts';
import { policyRoutes } from './routes/policy.ts';
import { recordRoutes } from './routes/records.ts';
import { rolloutRoutes } from './routes/rollout.ts';
import { sessionRoutes } from './routes/session.ts';
import { Sessions } from './sessions.ts';

const AREAS = [
  sessionRoutes,
  approvalRoutes,
  recordRoutes,
  overviewRoutes,
  policyRoutes,
  keyRoutes,
  evaluationRoutes,
  rolloutRoutes,
];
const SMALL_BODY_BYTES = 2 ** 20;
const MAX_ID_LENGTH = 400;

function translated(error: FastifyError): SluisError {
  if (error.code === 'FST_ERR_CTP_BODY_TOO_LARGE') return new SluisError('REQUEST_TOO_LARGE', 'The body is too large.');
  if (error.code === 'FST_ERR_CTP_INVALID_MEDIA_TYPE')
    return new SluisError('ENCODING_UNSUPPORTED', 'Send JSON, with the header content-type: application/json.');
  return error.statusCode === 400 || error.statusCode === 414
    ? new SluisError('REQUEST_INVALID', 'The request is malformed.')
    : asSluisError(error);
}

function serveRoute(app: FastifyInstance, { sessions, config, url }: Admin, route: Route): void {
  const admitted = new WeakMap<FastifyRequest, Access>();
  app.route({
    method: route.method,
    url: API_ROOT + route.path,
    // An edit can be as large as the call that it replaces.
    bodyLimit: route.role === 'approver' ? Math.ceil(config.limits.body_mb * 2 ** 20) : SMALL_BODY_BYTES,
    // Before the body is read, so that a stranger cannot make us hold a large one.
    async onRequest(request) {
      checkOrigin(request.headers, new URL(url).origin);
      admitted.set(request, await admit(route, sessions, request));
    },
    async handler(request, reply) {
      const access = admitted.get(request);
      if (!access) throw new SluisError('INTERNAL', 'The request was not admitted.');
      return route.answer({ ...access, request, reply });
    },
  });
}

export async function createApp(services: Services, settings: ConsoleSettings): Promise<FastifyInstance> {
  const admin: Admin = {
    ...services,
    settings,
    sessions: new Sessions(services.store, settings),
    playground: new Playground(),
  };
  const hosts = [new URL(services.url).hostname, ...settings.hosts];
  function refuse(cause: FastifyError, _request: FastifyRequest, reply: FastifyReply): void {
    const error = translated(cause);
    const { status, code, message, details } = error;
    if (status >= 500) services.events.emit('problem', error);
    reply.status(status).type('application/json').send({ error: { code, message, details } });
  }
  const app = fastify({ routerOptions: { maxParamLength: MAX_ID_LENGTH }, frameworkErrors: refuse });

  app.removeAllContentTypeParsers();
  app.addContentTypeParser('application/json', { parseAs: 'buffer' }, async (_request: FastifyRequest, body: Buffer) =>
    body.length === 0 ? {} : parseJson(body, { what: 'The body' }).value,
  );
  app.addHook('onRequest', async (request, reply) => {
    reply.headers(SECURITY_HEADERS);
    checkHost(request.headers, hosts);
  });
  app.addHook('onClose', () => admin.playground.close());
  app.setNotFoundHandler(async () => {
    throw new SluisError('NOT_FOUND', `There is no such operation. ${API_ROOT}/openapi.json lists them.`);
  });
  app.setErrorHandler(refuse);

  const routes = AREAS.flatMap((area) => area(admin));
  for (const route of routes) serveRoute(app, admin, route);
  let document: object | undefined;
  app.get(`${API_ROOT}/openapi.json`, async () => {
    document ??= openApiDocument(routes, services.url);
    return document;
  });
  servePages(app);
  await app.ready();
  return app;
}
