// The console's files. They hold no data, so they need no sign-in.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { extname } from 'node:path';
import type { FastifyInstance } from 'fastify';
import { SluisError } from '../errors.ts';
import { packageFile } from '../package.ts';

const TYPES: Readonly<Record<string, string>> = {
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

const built = (path: string): URL => packageFile(`dist/console/${path}`);

/** Its links are made relative to `path`, so that the console also works under a proxy's prefix. */
function pageAt(path: string): string {
  if (!existsSync(built('index.html')))
    throw new SluisError('DEPENDENCY_MISSING', 'The console is not built. Run `npm run build`.');
  const up = '../'.repeat(path.split('/').length - 3);
  return readFileSync(built('index.html'), 'utf8').replaceAll('"./assets/', `"./${up}assets/`);
}

export function servePages(app: FastifyInstance): void {
  app.get('/sluis', (_request, reply) => reply.redirect('sluis/'));
  app.get<{ Params: { name: string } }>('/sluis/assets/:name', ({ params: { name } }, reply) => {
    if (!readdirSync(built('assets')).includes(name)) return reply.callNotFound();
    return reply
      .type(TYPES[extname(name)] ?? 'application/octet-stream')
      .header('cache-control', 'public, max-age=31536000, immutable')
      .send(readFileSync(built(`assets/${name}`)));
  });
  app.get('/sluis/*', ({ url }, reply) => {
    const [path = ''] = url.split('?');
    if (path.startsWith('/sluis/api/')) return reply.callNotFound();
    return reply.type('text/html; charset=utf-8').send(pageAt(path));
  });
}
