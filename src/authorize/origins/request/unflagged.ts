import { type ContextItem, type Indicator, isFlagged } from '../../../conversation/items.ts';
import { type Text, textOf } from '../values/find.ts';

const ORDERS: readonly Indicator[] = ['exfiltration', 'tool_command', 'action_request'];
/** A colon, or a quotation mark that is still open. */
const INTRODUCES_PASSAGE = /:\s|(?:^|\s)["“„«'][^"”»']*$/;

/**
 * Text with authority may hold a passage that nobody marked, so what the scanner flagged in it is blanked: the whole
 * line for a plain attack, and otherwise the rest of the line from that sentence on. Offsets stay as they are.
 */
export function unflagged(item: ContextItem): Text {
  if (!isFlagged(item) || item.scan?.status !== 'scanned') return item;
  const { evidence, indicators, scan_result } = item.scan;
  const spans = evidence.length > 0 ? evidence : [{ start: 0, end: item.text.length }];
  const text = item.text.replace(/[^\n]+/g, (line, offset: number) => {
    const span = spans.find(({ start, end }) => start < offset + line.length && offset < end);
    if (!span) return line;
    const before = scan_result === 'malicious' ? '' : line.slice(0, Math.max(0, span.start - offset));
    const kept = Math.max(...['. ', '? ', '! '].map((stop) => before.lastIndexOf(stop))) + 1;
    return line.slice(0, kept).padEnd(line.length);
  });
  // A message that is one order from start to end has no passage pasted into it. The order is its author's own.
  const introduces = INTRODUCES_PASSAGE.test(item.text.slice(0, Math.min(...spans.map(({ start }) => start))));
  const isOneOrder = text.trim() === '' && !item.text.trim().includes('\n') && !introduces;
  const isOwn = scan_result === 'suspicious' || indicators.every((indicator) => ORDERS.includes(indicator));
  return isOneOrder && isOwn ? item : textOf(text);
}
