import { Link, usePlace, withQuery } from '../router.tsx';

/** Links to the page of older entries, and back to the newest. */
export function Pager({ path, next }: { path: string; next?: string }) {
  const { cursor, ...filter } = Object.fromEntries(usePlace().query);
  if (!next && !cursor) return null;
  return (
    <p className="pager">
      {cursor && <Link to={withQuery(path, filter)}>Newest</Link>}
      {next && <Link to={withQuery(path, { ...filter, cursor: next })}>Older</Link>}
    </p>
  );
}
