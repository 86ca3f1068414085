import { useLayoutEffect, useRef, useState } from 'react';
import type { Tone } from '../../words.ts';

/** Between two elements, by their `data-node`. */
export type Edge = { readonly from: string; readonly to: string; readonly tone: Tone };

/** Edges meet a box at the height of its title. */
const ANCHOR = 21;
const ARROW = 'm-6 -4 6 4-6 4';

function pathsIn(frame: Element, edges: readonly Edge[]): Map<string, Tone> {
  const { x: left, y: top } = frame.getBoundingClientRect();
  const nodes = [...(frame.parentElement?.querySelectorAll<HTMLElement>('[data-node]') ?? [])];
  const boxes = new Map(nodes.map((node) => [node.dataset.node, node.getBoundingClientRect()]));
  const paths = new Map<string, Tone>();
  for (const { from, to, tone } of edges) {
    const [start, end] = [boxes.get(from), boxes.get(to)];
    if (!start || !end) continue;
    const [x1, y1, x2, y2] = [start.right - left, start.top - top + ANCHOR, end.left - left, end.top - top + ANCHOR];
    const path = `M${x1} ${y1}C${x2 - 12} ${y1} ${x1} ${y2} ${x2 - 2} ${y2}${ARROW}`;
    if (paths.get(path) !== 'bad') paths.set(path, tone);
  }
  return paths;
}

/** Draws over its parent. The boxes say in words what the lines show. */
export function Edges({ edges }: { edges: readonly Edge[] }) {
  const frame = useRef<SVGSVGElement>(null);
  const [paths, setPaths] = useState(new Map<string, Tone>());
  useLayoutEffect(() => {
    const svg = frame.current;
    if (!svg?.parentElement) return undefined;
    const observer = new ResizeObserver(() => setPaths(pathsIn(svg, edges)));
    observer.observe(svg.parentElement);
    return () => observer.disconnect();
  }, [edges]);
  return (
    <svg ref={frame} className="edges" aria-hidden="true">
      {[...paths].map(([path, tone]) => (
        <path key={path} d={path} className={tone} />
      ))}
    </svg>
  );
}
