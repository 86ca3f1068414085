const relative = new Intl.RelativeTimeFormat('en', { style: 'short' });
const dateTime = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
});
const date = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });

export const formatTime = (time: string | number): string => dateTime.format(new Date(time));
export const formatDate = (time: string | number): string => date.format(new Date(time));
export const formatCount = (count: number): string => count.toLocaleString('en');
export const formatDollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
export const plural = (count: number, noun: string): string => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
export const spaced = (name: string): string => name.replaceAll('_', ' ');
export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
export const formatTenants = (tenants: readonly string[]): string =>
  tenants.includes('*') ? 'all tenants' : tenants.join(', ');

export function formatRelative(time: string, now: number): string {
  const minutes = Math.round((Date.parse(time) - now) / 60_000);
  if (minutes === 0) return 'now';
  if (Math.abs(minutes) < 90) return relative.format(minutes, 'minute');
  const hours = Math.round(minutes / 60);
  return Math.abs(hours) < 48 ? relative.format(hours, 'hour') : relative.format(Math.round(hours / 24), 'day');
}
