// Reads a page as a browsing tool would. Further arguments are private ranges that it may reach.
//   node examples/guarded-fetch/read.mjs https://example.com/
import { createFirewall } from 'sluis';
import { guardedFetch } from 'sluis/guarded-fetch';

const [url, ...ranges] = process.argv.slice(2);
const { content, provenance } = await guardedFetch(url, { firewall: createFirewall(), allow_addresses: ranges });
console.log(JSON.stringify({ ...provenance, content }, null, 2));
