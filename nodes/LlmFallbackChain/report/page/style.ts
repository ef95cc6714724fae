import { Html } from './html';

export const STYLE = new Html(`
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --text: #1b2029; --quiet: #5b6574;
	--line: #e0e4ea; --link: #1c5fc0; --good: #0a7350; --warn: #8f5600; --bad: #c02a2a }
@media (prefers-color-scheme: dark) {
	:root { --page: #12151b; --card: #1c212a; --text: #e8ebf0; --quiet: #9ba5b4;
		--line: #303744; --link: #86b7ff; --good: #45d6a0; --warn: #f2b84b; --bad: #ff8585 }
}
* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.45 system-ui, sans-serif }
main { max-width: 62rem; margin: auto; padding: 1.5rem 1rem; overflow-wrap: anywhere }
main > * + * { margin-top: .75rem }
h1 { margin: 0; font-size: 1.5rem }
h2 { margin: 0 0 .5rem; font-size: 1.05rem }
p, dl, dd { margin: 0 }
ul { margin: 0; padding: 0; list-style: none }
a { color: var(--link); text-decoration: none }
a:hover { text-decoration: underline }
.quiet, th { color: var(--quiet); font-size: .87rem; font-weight: 400 }
.good { color: var(--good) } .warn { color: var(--warn) } .bad { color: var(--bad) }
.spread { display: flex; flex-wrap: wrap; gap: 0 1rem; justify-content: space-between }

nav { display: flex; flex-wrap: wrap; gap: .4rem; align-items: center; margin: .4rem 0 }
nav > * { padding: .3rem .75rem; border: 1px solid var(--line); border-radius: 1rem; background: var(--card) }
nav b { border-color: var(--text) }
section, .alarm, .verdict { padding: .9rem 1rem; border: 1px solid var(--line); border-radius: 10px; background: var(--card) }
.alarm { border-color: var(--warn) }
.verdict { border-color: currentColor; border-left-width: 8px; background: color-mix(in srgb, currentColor 8%, var(--card)) }
.verdict h2 { margin: 0; font-size: 1.35rem }
.verdict p { color: var(--text) }
.badge { font-size: 1em; font-weight: 650 }
.badge::before { content: "●\\a0" }

.lines > li { padding: .5rem 0; border-top: 1px solid var(--line) }
.lines > li:last-child { padding-bottom: 0 }
p + .lines { margin-top: .5rem }
summary { position: relative; padding-left: 1.1rem; list-style: none; cursor: pointer }
summary::-webkit-details-marker { display: none }
summary::before { content: "▸"; position: absolute; left: 0; color: var(--quiet) }
[open] > summary::before { content: "▾" }
summary + * { margin-top: .5rem }
summary:has(b) ~ * { margin-left: 1.1rem }

.legend { display: flex; flex-wrap: wrap; gap: .1rem 1.1rem; margin-bottom: .5rem }
.swatch { display: inline-block; width: .7rem; height: .7rem; margin-right: .4rem; border-radius: 3px }
.bars { display: flex; gap: 3px; height: 6rem; border-bottom: 1px solid var(--line) }
.bars div { flex: 1; display: flex; flex-direction: column-reverse }
.bars i { min-height: 3px }
.uncovered { background: repeating-linear-gradient(135deg, var(--line) 0 1px, transparent 1px 6px) }
.axis { margin-bottom: .6rem }
.answered { background: #58b899 } .cached { background: #9fd4c2 } .failed_over { background: #3f7fdc }
.stopped { background: #8d97a6 } .over_budget { background: #9a6ae6 }
.stale { background: #eda320 } .degraded { background: #e04a4a }

.figures { display: grid; gap: .5rem; grid-template-columns: repeat(auto-fit, minmax(7.5rem, 1fr)); margin-bottom: .6rem }
.figures dd { font-size: 1.3rem; font-weight: 650 }
.meter, .meter i { display: block; height: 6px; border-radius: 3px }
.meter { margin-top: .25rem; background: var(--line) }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .35rem 0 .35rem .7rem; text-align: right; white-space: nowrap }
td { border-top: 1px solid var(--line) }
th:first-child, td:first-child { padding-left: 0; text-align: left; white-space: normal }
@media (max-width: 44rem) {
	thead { display: none }
	tr { display: grid; grid-template-columns: repeat(3, 1fr); padding: .5rem 0; border-top: 1px solid var(--line) }
	td { padding: .15rem 0; border: 0; text-align: left }
	td::before { content: attr(data-heading); display: block; color: var(--quiet); font-size: .87rem }
	td:first-child { grid-column: 1 / -1; font-weight: 650 }
	td:first-child::before { content: none }
}
`);
