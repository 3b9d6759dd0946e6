export const STYLE = `
:root { color-scheme: light dark; --ink: #1b1f23; --paper: #fff; --muted: #555e68; --line: #d5dae0; --alert: #a84400; --wash: #fdf3ea }
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #e4e7eb; --paper: #15181c; --muted: #a3acb6; --line: #39414a; --alert: #ffa45e; --wash: #2b2018 }
}
body { max-width: 720px; margin: 0 auto; padding: 36px 16px; color: var(--ink); background: var(--paper);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 26px; line-height: 1.25 }
h2 { margin: 40px 0 12px; padding-bottom: 4px; border-bottom: 2px solid; font-size: 19px }
h3 { margin: 24px 0 8px; font-size: 15px }
h2, h3, h2 + p { break-after: avoid }
p { margin: 10px 0 }
code { font: 0.92em ui-monospace, monospace }
.note, footer { color: var(--muted); font-size: 0.87em }
ul.note { padding-left: 1.2em }
.note { break-before: avoid }
.lead { margin-top: 4px; color: var(--muted) }
.alert { margin: 14px 0; padding: 2px 14px; border-left: 4px solid var(--alert); background: var(--wash) }
.flag { color: var(--alert) }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 4px 20px; margin: 20px 0 }
dt { color: var(--muted) }
dd { margin: 0 }
.ratio { margin: 12px 0 }
.ratio p { margin: 0 }
.ratio p:first-child { display: flex; flex-wrap: wrap; justify-content: space-between; column-gap: 16px; font-weight: 600 }
.scroll { margin: 12px 0; overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 0.87em; font-variant-numeric: tabular-nums }
th, td { padding: 4px 0 4px 12px; border-bottom: 1px solid var(--line); vertical-align: top; text-align: left }
th { border-bottom-color: var(--muted); vertical-align: bottom; font-weight: 600; overflow-wrap: normal }
tr > :first-child { padding-left: 0; min-width: 8em }
td.name { min-width: 6em }
.number { text-align: right }
td.number { white-space: nowrap }
figure { margin: 24px 0 }
figure, tr, .ratio, .alert, dl { break-inside: avoid }
.grid { display: grid; grid-template-columns: 1fr 1fr; gap: 28px; margin: 24px 0 }
.grid figure { margin: 0; min-width: 0 }
.narrow { display: none }
footer { margin-top: 40px; border-top: 1px solid var(--line) }
@media screen and (max-width: 620px) {
  .wide { display: none }
  .narrow { display: block }
  .grid, dl { grid-template-columns: 1fr }
  dl { gap: 0 }
  dd { margin-bottom: 6px }
}
@page { margin: 16mm }
@media print {
  :root { color-scheme: light }
  body { max-width: none; padding: 0; font-size: 13px }
  h2 { margin-top: 28px }
  .scroll { overflow: visible }
}
`;
