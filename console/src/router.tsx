import { type ComponentProps, type MouseEvent, useSyncExternalStore } from 'react';

/** The console's own folder, wherever a proxy has put it: this script is served from `assets/` in it. */
export const ROOT = new URL(import.meta.url).pathname.replace(/assets\/[^/]*$/, '');

/** Such as `approvals/apr_1?status=all`. */
export const currentPlace = (): string => location.pathname.slice(ROOT.length) + location.search;

export function navigate(place: string, { replace = false } = {}): void {
  history[replace ? 'replaceState' : 'pushState'](null, '', ROOT + place);
  dispatchEvent(new PopStateEvent('popstate'));
  if (!replace) scrollTo(0, 0);
}

function onNavigation(changed: () => void): () => void {
  addEventListener('popstate', changed);
  return () => removeEventListener('popstate', changed);
}

export function usePlace(): { section: string; id: string; query: URLSearchParams } {
  const [path = '', search] = useSyncExternalStore(onNavigation, currentPlace).split('?');
  const [section = '', id = ''] = path.split('/');
  // An id goes into API paths, so it may not bring steps of its own.
  return { section, id: id.replace(/\W/g, ''), query: new URLSearchParams(search) };
}

export function withQuery(path: string, values: Readonly<Record<string, string | null | undefined>>): string {
  const query = new URLSearchParams(Object.entries(values).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return query.size > 0 ? `${path}?${query}` : path;
}

export function Link({ to, ...rest }: ComponentProps<'a'> & { to: string }) {
  function follow(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    navigate(to);
  }
  return <a {...rest} href={ROOT + to} onClick={follow} />;
}
