const CIRCLE = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18Z';

const PATHS = {
  inbox: 'M3 13 6 5h12l3 8v6H3Zm0 0h5l1.5 3h5l1.5-3h5',
  trace: 'M3 4h5v5H3Zm0 11h5v5H3Zm13-5.5h5v5h-5ZM8 6.5c5 0 3 5.5 8 5.5-5 0-3 5.5-8 5.5',
  chart: 'M4 4v16h16M9 16v-4m4.5 4V7M18 16v-6',
  policy: 'm12 3 8 3v6c0 4.5-3.5 7.5-8 9-4.5-1.5-8-4.5-8-9V6Z',
  key: 'M8 12a4 4 0 1 0 0 8 4 4 0 0 0 0-8Zm3 1 9-9m-4 4 3 3',
  flask: 'M9 3h6m-5 0v6L4.5 19a1.3 1.3 0 0 0 1.2 2h12.6a1.3 1.3 0 0 0 1.2-2L14 9V3M7 15h10',
  steps: 'M3 20h6v-5.5h6V9h6V4',
  leave: 'M10 4H5v16h5m5-12 4 4-4 4m4-4H10',
  person: 'M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8ZM4.5 21c.5-4 3.5-6 7.5-6s7 2 7.5 6',
  record: 'M4 5h16v14H4Zm0 5h16M10 10v9',
  file: 'M6 3h8l5 5v13H6Zm8 0v5h5',
  alert: 'M12 3.5 2.5 20h19Zm0 6.5v4m0 3v.1',
  question: `${CIRCLE}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7m0 3.3v.1`,
  clock: `${CIRCLE}M12 7.5V12l3 2`,
  check: 'm5 12.5 4.5 4.5L19 7.5',
  cross: 'm6 6 12 12M18 6 6 18',
  pencil: 'm4 20 1-4.5L16.5 4 20 7.5 8.5 19Zm10-13.5 3.5 3.5',
  up: 'M12 20V5m-6 6 6-6 6 6',
  back: 'M20 12H5m6-6-6 6 6 6',
  plus: 'M12 5v14M5 12h14',
};

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }) => (
  <svg className="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);
