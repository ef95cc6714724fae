import { Html } from './html';

export const STYLE = new Html(`
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --text: #1b2029; --quiet: #5b6574;
	--line: #e0e4ea; --good: #0a7350; --warn: #8f5600; --bad: #c02a2a }
@media (prefers-color-scheme: dark) {
	:root { --page: #12151b; --card: #1c212a; --text: #e8ebf0; --quiet: #9ba5b4;
		--line: #303744; --good: #45d6a0; --warn: #f2b84b; --bad: #ff8585 }
}
* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.45 system-ui, sans-serif }
main { max-width: 62rem; margin: auto; padding: 1.5rem 1rem; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 1.5rem }
h2 { margin: 0 0 .75rem; font-size: 1rem }
p, dl, dd { margin: 0 }
ul { margin: 0; padding: 0; list-style: none }
section, .figures div, .warning { background: var(--card); border: 1px solid var(--line);
	border-radius: 10px; padding: .9rem 1rem }
main > * + * { margin-top: .75rem }
.quiet, dt, th, .axis { color: var(--quiet); font-size: .85rem; font-weight: 400 }
.warning { border-color: var(--warn) }
.figures { display: grid; gap: .75rem; grid-template-columns: repeat(auto-fit, minmax(max(9rem, 22%), 1fr)) }
.figures dd { font-size: 1.45rem; font-weight: 650 }
.lines > li { padding: .55rem 0; border-top: 1px solid var(--line) }
.lines > li:first-child { padding-top: 0; border: 0 }
.spread { display: flex; flex-wrap: wrap; gap: 0 1rem; justify-content: space-between }
.state { font-weight: 650; white-space: nowrap }
.state::before { content: "● " }
.closed { color: var(--good) } .half_open { color: var(--warn) } .open { color: var(--bad) }
.bars { display: flex; gap: 3px; height: 9rem; border: solid var(--line); border-width: 1px 0 }
.bars div { flex: 1; display: flex; flex-direction: column-reverse }
.bars i { min-height: 2px }
.axis { display: flex; justify-content: space-between }
.legend { display: flex; flex-wrap: wrap; gap: .25rem 1.1rem; margin-top: .6rem }
.legend i { display: inline-block; width: .7rem; height: .7rem; margin-right: .35rem; border-radius: 3px }
.meter { display: block; min-width: 3px; height: 6px; margin-top: .3rem; border-radius: 3px }
.row0 { background: #2f7de1 } .row1 { background: #1fae88 } .row2 { background: #9a6ae6 }
.row3 { background: #38bde0 } .row4 { background: #d864b5 } .row5 { background: #8aa630 }
.cached { background: #8d97a6 } .stale { background: #eda320 } .degraded, .meter { background: #e04a4a }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .4rem 0 .4rem .7rem; text-align: right; white-space: nowrap }
td { border-top: 1px solid var(--line) }
th:first-child, td:first-child { padding-left: 0; text-align: left; white-space: normal }
@media (max-width: 44rem) {
	thead { display: none }
	tr { display: grid; grid-template-columns: repeat(3, 1fr); padding: .5rem 0; border-top: 1px solid var(--line) }
	td { padding: .15rem 0; border: 0; text-align: left }
	td::before { content: attr(data-heading); display: block; color: var(--quiet); font-size: .85rem }
	td:first-child { grid-column: 1 / -1; font-weight: 650 }
	td:first-child::before { content: none }
}
`);
