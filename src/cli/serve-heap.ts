// V8's defaults suit a page in a browser. These suit a process whose objects mostly end with their request.
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

/** The heap may grow freely up to this size. Beyond it, it is full of requests under way. */
const ROOMY_HEAP_BYTES = 200e6;
const GROWTH_PERCENT = { least: 25, most: 250 };
const LOOK_MS = 500;

export function tuneHeap(): void {
  // Waking other threads to collect the young generation costs a tenth of all CPU, and saves no time.
  setFlagsFromString('--no-parallel-scavenge');
  // Otherwise it is collected when four fifths full, and each time costs the same.
  setFlagsFromString('--no-minor-gc-task');
  // What a request holds while the model answers looks long-lived to V8, which would then put all such objects with the old.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // Between two requests no object has their shapes, and dropping a shape drops the code that was optimized for it.
  setFlagsFromString('--retain-maps-for-n-gc=100');
  // Most functions run once in a request, and Node 20 would take tens of thousands of requests to optimize them.
  if (process.versions.v8.startsWith('11.')) setFlagsFromString('--interrupt-budget=10000');
  // Left alone, the heap may grow to four times what is in use. Collecting sooner costs CPU, so only a large one does.
  let inForce = 0;
  setInterval(() => {
    const room = 25 * Math.floor(4 * (ROOMY_HEAP_BYTES / getHeapStatistics().used_heap_size - 1));
    const percent = Math.min(GROWTH_PERCENT.most, Math.max(GROWTH_PERCENT.least, room));
    if (percent !== inForce) setFlagsFromString(`--heap-growing-percent=${percent}`);
    inForce = percent;
  }, LOOK_MS).unref();
}
