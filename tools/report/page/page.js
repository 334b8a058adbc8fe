// @ts-check
/// <reference lib="dom" />
// Draws the timeline, the treemap and the tables from the data that page.go wrote. Names reach the page only as text.

/** @typedef {{target: string, source: string, arch: string, kind: string, outcome: string, value: number}} Item */
/** @typedef {Item & {start: number, lane: number, peak: number}} Step Its value is its duration. Times are in milliseconds. */
/** @typedef {{name: string, value: number, items: Item[]}} Group */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {{items: Item[], format: (value: number) => string, levels: ((item: Item) => string)[], colour: (item: Item) => string}} View */

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{names: string[], steps: number[][] | null, chain: number[] | null, sizes: number[][] | null}} */
const data = JSON.parse(byId("data").textContent ?? "");
const { names } = data;

/** @type {Step[]} */
const steps = (data.steps ?? []).map(([target, source, arch, kind, start, value, lane, outcome, peak]) => (
  { target: names[target], source: names[source], arch: names[arch], kind: names[kind], outcome: names[outcome], start, value, lane, peak }
));
/** @type {Item[]} */
const sizes = (data.sizes ?? []).map(([target, source, arch, value]) => (
  { target: names[target], source: names[source], arch: names[arch], kind: "", outcome: "", value }
));
const chain = (data.chain ?? []).map((index) => steps[index]);

/** @type {(ms: number) => string} */
const seconds = (ms) => `${(ms / 1000).toLocaleString("en", { maximumFractionDigits: ms < 1000 ? 3 : ms < 1e5 ? 1 : 0 })} s`;

/** @type {(bytes: number) => string} */
function byteSize(bytes) {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 3);
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** @type {(items: Item[], name: (item: Item) => string) => Group[]} The largest comes first. */
function groupBy(items, name) {
  return [...Map.groupBy(items, name)]
    .map(([name, items]) => ({ name, items, value: items.reduce((sum, item) => sum + item.value, 0) }))
    .sort((a, b) => b.value - a.value);
}

const palette = ["#7fb2e5", "#f5b26b", "#8fcf9a", "#c5a6e0", "#e8d46a", "#7fd1cf", "#eea6c3", "#c4b094"];
const [otherColour, cachedColour, failedColour] = ["#b4bcc8", "#dde2e9", "#e5484d"];

/** @type {(items: Item[], name: (item: Item) => string) => Map<string, string>} Only the largest groups get a colour. */
const coloursBy = (items, name) => new Map(groupBy(items, name).slice(0, palette.length).map((group, i) => [group.name, palette[i]]));
const kindColours = coloursBy(steps.filter((step) => step.outcome === "ran"), (step) => step.kind);
const archColours = coloursBy(sizes, (size) => size.arch);

/** @type {(step: Item) => string} */
const stepColour = (step) => ({ cached: cachedColour, failed: failedColour })[step.outcome] ?? kindColours.get(step.kind) ?? otherColour;

/** @type {(parent: Element, tag: string, text?: string) => HTMLElement} */
function add(parent, tag, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }));
}

/** @type {(table: Element, cells: string[]) => HTMLElement} */
function addRow(table, cells) {
  const row = add(table, "tr");
  for (const cell of cells) add(row, "td", cell);
  return row;
}

/** @type {(event: MouseEvent, text: string) => void} */
function showTip(event, text) {
  const tip = Object.assign(byId("tip"), { textContent: text, hidden: !text });
  tip.style.left = `${Math.max(Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24), 0)}px`;
  tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 8)}px`;
}

const filter = /** @type {HTMLInputElement} */ (byId("filter"));

/** @type {<T extends Item>(items: T[]) => T[]} */
function filtered(items) {
  const words = filter.value.split(" ").filter(Boolean);
  return items.filter((item) => words.every((word) => [item.target, item.source, item.arch, item.kind].some((name) => name.includes(word))));
}

// The timeline.

const canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
const timed = steps.filter((step) => step.lane >= 0);
const wall = timed.reduce((end, step) => Math.max(end, step.start + step.value), 1);
const laneCount = timed.reduce((count, step) => Math.max(count, step.lane + 1), 1);
const [chainTop, chainHeight, lanesTop, laneHeight] = [20, 22, 50, Math.min(22, 260 / laneCount)];
let [from, to, canvasWidth] = [0, wall, 1];
/** @type {number | undefined} */
let dragStart;

/** @type {(x: number) => number} */
const timeAt = (x) => from + (to - from) * x / canvasWidth;
/** @type {(time: number) => number} */
const xAt = (time) => (time - from) / (to - from) * canvasWidth;

/** @type {(pen: CanvasRenderingContext2D, step: Step, y: number, height: number) => void} */
function drawStep(pen, step, y, height) {
  const x = Math.max(xAt(step.start), 0), width = Math.min(xAt(step.start + step.value), canvasWidth) - x;
  if (width < 0) return;
  pen.fillStyle = stepColour(step);
  pen.fillRect(x, y, width > 4 ? width - 1 : Math.max(width, 0.3), height > 4 ? height - 1 : height);
  const label = `${(step.source || step.target).split("/").pop()} ${step.arch}`, fits = Math.floor((width - 8) / 6.8);
  if (height >= 14 && fits >= 6) {
    pen.fillStyle = "#1d2430";
    pen.fillText(label.length > fits ? `${label.slice(0, fits - 1)}…` : label, x + 4, y + height / 2 + 3.5, width - 8);
  }
}

function drawTimeline() {
  canvasWidth = canvas.clientWidth;
  const height = lanesTop + laneCount * laneHeight;
  canvas.style.height = `${height}px`;
  Object.assign(canvas, { width: canvasWidth * devicePixelRatio, height: height * devicePixelRatio });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";

  const least = (to - from) * 90 / canvasWidth, power = 10 ** Math.floor(Math.log10(least));
  const interval = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  for (let time = Math.ceil(from / interval) * interval; time < to; time += interval) {
    pen.fillStyle = "#e4e8ee";
    pen.fillRect(xAt(time), 0, 1, height);
    pen.fillStyle = "#667085";
    pen.fillText(`${Math.round(time) / 1000} s`, xAt(time) + 4, 12);
  }
  for (const step of chain) drawStep(pen, step, chainTop, chainHeight);
  for (const step of filtered(timed)) drawStep(pen, step, lanesTop + step.lane * laneHeight, laneHeight);
}

/** @type {(start: number, end: number) => void} The background shows the choice, so that dragging draws no step again. */
function showDrag(start, end) {
  canvas.style.background = `linear-gradient(#1f5fa855 0 0) ${Math.min(start, end)}px 0 / ${Math.abs(end - start)}px 100% no-repeat`;
}

/** @type {(event: MouseEvent) => string} */
function describeStepAt(event) {
  const time = timeAt(event.offsetX), lane = Math.floor((event.offsetY - lanesTop) / laneHeight);
  const row = lane < 0 ? chain : filtered(timed.filter((step) => step.lane === lane));
  const step = row.find((step) => step.start <= time && time <= step.start + step.value);
  if (!step) return "";
  const figures = `${seconds(step.value)}, ${step.outcome}${step.peak ? `, ${step.peak} MB` : ""}`;
  return [`${step.kind} ${step.arch}`, step.source, step.target, figures].filter(Boolean).join("\n");
}

/** @type {(start: number, end: number) => void} */
function zoom(start, end) {
  [from, to, dragStart] = [start, Math.max(end, start + 10), undefined];
  showDrag(0, 0);
  drawTimeline();
}

canvas.onpointerdown = (/** @type {PointerEvent} */ event) => {
  dragStart = event.offsetX;
  canvas.setPointerCapture(event.pointerId);
};
canvas.onpointermove = (/** @type {PointerEvent} */ event) => dragStart === undefined ? showTip(event, describeStepAt(event)) : showDrag(dragStart, event.offsetX);
canvas.onpointerup = (/** @type {PointerEvent} */ event) => {
  const ends = [dragStart ?? event.offsetX, event.offsetX].sort((a, b) => a - b);
  if (ends[1] - ends[0] > 4) zoom(timeAt(ends[0]), timeAt(ends[1]));
  else zoom(from, to);
};
canvas.ondblclick = () => zoom(0, wall);

// The treemap.

/** @type {Record<string, (item: Item) => string>} */
const by = {
  package: (item) => item.target.split(":")[0],
  target: (item) => item.target,
  source: (item) => item.source || `(rest of ${item.target})`,
  arch: (item) => item.arch || "(no arch)",
  kind: (item) => item.kind,
  outcome: (item) => item.outcome,
  step: (item) => `${item.kind} ${item.arch}`,
};
const times = { items: steps, format: seconds, colour: stepColour };
/** @type {Record<string, View>} */
const views = {
  package: { ...times, levels: [by.package, by.target, by.source, by.step] },
  target: { ...times, levels: [by.target, by.source, by.step] },
  source: { ...times, levels: [by.source, by.step] },
  arch: { ...times, levels: [by.arch, by.kind, by.source] },
  kind: { ...times, levels: [by.kind, by.target, by.source] },
  outcome: { ...times, items: steps.map((step) => ({ ...step, value: 1 })), format: String, levels: [by.outcome, by.kind, by.target] },
  bytes: { items: sizes, format: byteSize, colour: (size) => archColours.get(size.arch) ?? otherColour, levels: [by.target, by.source, by.arch] },
};
const choice = /** @type {HTMLSelectElement} */ (byId("view"));
/** @type {string[]} The group that was opened at each level. */
let opened = [];

/** @type {(groups: Group[], box: Box) => [Group, Box][]} Halves the groups by weight, and cuts the box across its longer side. */
function tile(groups, box) {
  if (groups.length <= 1) return groups.map((group) => [group, box]);
  const total = groups.reduce((sum, group) => sum + group.value, 0);
  let count = 1, first = groups[0].value;
  while (count < groups.length - 1 && first + groups[count].value / 2 < total / 2) first += groups[count++].value;
  const [start, length] = box.width > box.height ? /** @type {const} */ (["x", "width"]) : /** @type {const} */ (["y", "height"]);
  const cut = box[length] * first / total;
  return [
    ...tile(groups.slice(0, count), { ...box, [length]: cut }),
    ...tile(groups.slice(count), { ...box, [start]: box[start] + cut, [length]: box[length] - cut }),
  ];
}

/** @type {(groups: Group[], box: Box) => [Group, Box][]} Groups that would be too small to see become one. */
function tileVisible(groups, box) {
  const least = groups.reduce((sum, group) => sum + group.value, 0) * 120 / (box.width * box.height);
  const shown = groups.filter((group) => group.value > 0 && group.value >= least), rest = groups.slice(shown.length);
  const value = rest.reduce((sum, group) => sum + group.value, 0);
  return tile(value > 0 ? [...shown, { name: `${rest.length} more`, value, items: [] }] : shown, box);
}

/** @type {(box: Box, className: string, name: string) => HTMLElement} */
function addTile(box, className, name) {
  const label = name.length * 8 < box.width ? name : name.replace(/^[^(].*[/:]/, "");
  const element = Object.assign(add(byId("treemap"), "div", box.width > 44 && box.height > 19 ? label : ""), { className });
  Object.assign(element.style, { left: `${box.x}px`, top: `${box.y}px`, width: `${box.width}px`, height: `${box.height}px` });
  return element;
}

/** @type {(path: string[]) => void} */
function open(path) {
  opened = path;
  byId("tip").hidden = true;
  const view = views[choice.value], outer = view.levels[path.length], inner = view.levels.at(path.length + 1);
  const groups = groupBy(filtered(view.items).filter((item) => path.every((name, level) => view.levels[level](item) === name)), outer);
  const total = groups.reduce((sum, group) => sum + group.value, 0);
  const [map, ranking] = [byId("treemap"), byId("ranking").children[0]];
  for (const element of [map, ranking, byId("path")]) element.replaceChildren();
  ["All", ...path].forEach((name, level) => add(byId("path"), "button", name).onclick = () => open(path.slice(0, level)));

  /** @type {(group: Group) => (() => void) | null} */
  const opener = (group) => inner && group.items.length ? () => open([...path, group.name]) : null;
  /** @type {(group: Group) => string} */
  const colour = (group) => group.items.length ? groupBy(group.items, view.colour)[0].name : otherColour;
  for (const [group, box] of tileVisible(groups, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight })) {
    const element = addTile(box, "outer", group.name);
    element.onclick = opener(group);
    element.onpointermove = (event) => showTip(event, `${group.name}\n${view.format(group.value)}`);
    if (!inner || !group.items.length || box.width < 60 || box.height < 44) {
      element.style.background = colour(group);
      continue;
    }
    for (const [part, at] of tileVisible(groupBy(group.items, inner), { x: box.x + 2, y: box.y + 20, width: box.width - 4, height: box.height - 22 })) {
      addTile(at, "inner", part.name).style.background = colour(part);
    }
  }
  const mostRows = 300;
  for (const group of groups.slice(0, mostRows)) {
    addRow(ranking, [view.format(group.value), `${(100 * group.value / (total || 1)).toFixed(1)}%`, group.name]).onclick = opener(group);
  }
  if (groups.length > mostRows) addRow(ranking, ["", "", `and ${groups.length - mostRows} more; use the filter`]);
}

function draw() {
  drawTimeline();
  open(opened);
}

if (steps.length > 0) {
  document.querySelector("main")?.removeAttribute("hidden");
  const used = new Set(steps.map(stepColour));
  for (const [name, colour] of [...kindColours, ["other", otherColour], ["cached", cachedColour], ["failed", failedColour]]) {
    if (used.has(colour)) add(byId("legend"), "span", name).style.borderColor = colour;
  }
  for (const step of chain) addRow(byId("chain"), [seconds(step.value), step.kind, step.arch, step.source, step.target, step.outcome]);
  // Hundreds of targets say little side by side.
  choice.value = new Set(steps.map(by.target)).size > 100 ? "package" : "target";
  canvas.onpointerleave = byId("treemap").onpointerleave = (event) => showTip(event, "");
  choice.onchange = () => open([]);
  filter.oninput = draw;
  addEventListener("resize", draw);
  draw();
}
