export const STYLE = `
:root { color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --ink: #18202b; --soft: #586474; --line: #dfe3e9; --track: #edf0f4;
  --good: #17734a; --warn: #8f5a00; --bad: #b8322a; --blue: #2159b5;
  --good-bg: #e4f4eb; --warn-bg: #fdf1d8; --bad-bg: #fce9e7; --blue-bg: #e7effc; }
@media (prefers-color-scheme: dark) { :root {
  --page: #11151b; --card: #1a2029; --ink: #e6eaf0; --soft: #9ca8b8; --line: #2d3643; --track: #252d39;
  --good: #62d09a; --warn: #eeba58; --bad: #ff8e84; --blue: #86b3ff;
  --good-bg: #15332a; --warn-bg: #392e15; --bad-bg: #402121; --blue-bg: #1b2c49; } }
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 72rem; padding: 2rem 1.25rem 4rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; }
h1 { font-size: 2.1rem; margin: 0; letter-spacing: -.02em; }
h2 { font-size: 1.45rem; margin: 3rem 0 .25rem; display: flex; gap: .6rem; align-items: center; flex-wrap: wrap; }
h3 { font-size: .78rem; margin: 0 0 .7rem; text-transform: uppercase; letter-spacing: .06em; color: var(--soft); }
h4 { font-size: .9rem; margin: .9rem 0 .3rem; }
p { margin: .3rem 0; } a { color: var(--blue); } small, .soft { color: var(--soft); }
pre, code { font: 12.5px/1.5 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; margin: 0; }
.good { --tone: var(--good); --tint: var(--good-bg); } .warn { --tone: var(--warn); --tint: var(--warn-bg); }
.bad { --tone: var(--bad); --tint: var(--bad-bg); } .blue { --tone: var(--blue); --tint: var(--blue-bg); }
.plain { --tone: var(--soft); --tint: var(--track); }
header { border-left: 6px solid var(--tone); background: var(--tint); padding: 1.25rem 1.5rem; border-radius: 10px; }
header h1 { color: var(--tone); }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: 1rem 1.15rem;
  margin-top: .9rem; overflow-x: auto; }
.grid { display: grid; gap: 0 .9rem; grid-template-columns: repeat(auto-fit, minmax(min(100%, 26rem), 1fr)); }
.tiles { display: grid; gap: 0 .9rem; grid-template-columns: repeat(auto-fit, minmax(min(100%, 13rem), 1fr)); }
.figure + small { white-space: pre-line; display: block; margin-top: .2rem; }
.figure { font-size: 1.8rem; font-weight: 650; color: var(--tone); line-height: 1.2; }
.badge { background: var(--tint); color: var(--tone); border-radius: 1rem; padding: .1rem .6rem; font-size: .78rem;
  font-weight: 600; white-space: nowrap; }
table { border-collapse: collapse; width: 100%; font-size: .88rem; }
th, td { text-align: left; padding: .3rem .7rem .3rem 0; border-top: 1px solid var(--line); font-weight: 400; }
tbody th { white-space: nowrap; }
thead th { border: 0; color: var(--soft); font-size: .8rem; }
.matrix td, .matrix thead th { text-align: center; padding: .25rem .3rem; }
.bar { display: flex; gap: .6rem; align-items: center; white-space: nowrap; }
.bar svg { flex: 1; min-width: 5rem; width: 100%; height: 14px; } .bar span { min-width: 3.6rem; }
.bar .track { fill: var(--track); } .bar .fill { fill: var(--tone); opacity: .62; } .bar line { stroke: var(--ink); }
table.slices { table-layout: fixed; min-width: 36rem; } .slices tr > :first-child { width: 14rem; }
summary { cursor: pointer; } .card > summary { font-weight: 600; }
.run { border-top: 1px solid var(--line); } .run > summary { padding: .4rem 0; }
.run > summary .badge { margin: 0 .4rem; }
ol.steps { list-style: none; margin: .2rem 0 .9rem; padding: 0; display: grid; gap: .3rem; }
ol.steps li { display: grid; grid-template-columns: 7.5rem 1fr; gap: .6rem; padding: .35rem .6rem;
  border-left: 3px solid var(--tone); background: var(--tint); border-radius: 4px; }
ol.steps b { color: var(--tone); font-size: .8rem; } mark { background: var(--warn-bg); color: var(--warn); font-weight: 600; }
@media (max-width: 40rem) { ol.steps li { grid-template-columns: 1fr; gap: 0; } }
`;
