// Lays the open items out from left to right, with their ends as the rows of a table, and paints.
const FONT = 'Arial, "Liberation Sans", Helvetica, sans-serif';
const ROW = 42, HEAD = 30, BEND = 24, BAR = 64, LONGEST = 190, MARGIN = 12;
// A shortened range would read as other numbers, so a branch has room for two of full length.
const LONGEST_BRANCH = 380;

const ruler = document.createElement("canvas").getContext("2d"), fittedTexts = new Map();

// Returns a text, shortened in the middle if it is too long, and its width.
function fitted(text, size = 13, bold = false, longest = LONGEST) {
  const key = `${size}${bold}${longest}${text}`;
  if (!fittedTexts.has(key)) {
    ruler.font = `${bold ? "bold " : ""}${size}px ${FONT}`;
    const letters = [...text];
    let shown = text;
    for (let half = Math.min(30, letters.length >> 1); ruler.measureText(shown).width > longest && half; half--) {
      shown = `${letters.slice(0, half).join("")}…${letters.slice(-half).join("")}`;
    }
    fittedTexts.set(key, [shown, Math.ceil(ruler.measureText(shown).width)]);
  }
  return fittedTexts.get(key);
}
const widthOf = (...text) => fitted(...text)[1];

function layOut(tree) {
  const shown = [], rows = [], labels = [], boxes = [];
  for (const pending = [tree.root]; pending.length; ) {
    const item = pending.pop();
    shown.push(item);
    item.labelWidth ??= Math.max(widthOf(item.branch, 13, false, LONGEST_BRANCH), item.orMissing ? widthOf(tree.labels.orMissing, 12) : 0);
    labels[item.level] = Math.max(labels[item.level] ?? 0, item.labelWidth);
    if (!item.open) item.y = HEAD + (rows.push(item) - 0.5) * ROW + 6;
    else {
      item.boxWidth ??= 18 + Math.max(widthOf(item.question, 13, true), widthOf(counted(tree, item.count), 12));
      boxes[item.level] = Math.max(boxes[item.level] ?? 0, item.boxWidth);
      for (let at = item.children.length; at--; ) pending.push(item.children[at]);
    }
  }
  const starts = [MARGIN];
  boxes.forEach((box, level) => starts.push(starts[level] + box + BEND + labels[level + 1] + 14));
  for (let at = shown.length; at--; ) {
    const item = shown[at];
    item.x = item.open ? starts[item.level] : starts.at(-1);
    if (item.open) item.y = (item.children[0].y + item.children.at(-1).y) / 2;
  }
  const table = columnsOf(tree, rows, starts.at(-1));
  return { shown, boxes, ...table, width: table.right + MARGIN, height: HEAD + rows.length * ROW + 14 };
}

function columnsOf(tree, rows, left) {
  const disc = Math.max(20, 10 + 7 * String(tree.leaves.length).length);
  let x = left + disc + 8;
  const columns = tree.root.outcomes.map(({ bar, dot }, at) => {
    const widest = rows.reduce((most, { outcomes: { [at]: own } }) =>
      Math.max(most, (own.width ??= Math.max(widthOf(own.text, 13, true), widthOf(own.note, 12)))), widthOf(tree.labels.outputs[at], 12, true));
    const hasMark = bar.length || dot != null || tree.leaves[0].outcomes[at].percent;
    const column = { text: x, mark: hasMark ? x + widest + 14 : null, mean: tree.means[at] };
    x += widest + 14 + (hasMark ? BAR + (dot == null ? 52 : 16) : 0);
    return column;
  });
  const count = tree.root.count == null ? 0 : Math.max(widthOf(grouped(tree.root.count)), widthOf(tree.labels.count, 12, true));
  const training = tree.labels.training ? 18 + widthOf(`100% · ${tree.root.training}`) : 0;
  return { left, disc, columns, counts: x + count, right: x + count + training };
}

class Painter {
  // `marks` has the nodes on the lit path, and the item that has the focus.
  constructor(tree, layout, theme, marks) {
    Object.assign(this, { tree, layout, theme, marks, palette: [...theme.classes, theme.edge] });
  }

  text(words, x, y, { size = 13, bold = false, fill = this.theme.text, anchor, longest } = {}) {
    const style = { "font-size": size, "font-weight": bold ? "bold" : null, "text-anchor": anchor };
    return words && svg("text", { x, y, fill, ...style }, fitted(words, size, bold, longest)[0]);
  }

  bar(parts, x, y, width, height) {
    const rects = [];
    for (let at = 0; at < parts.length; x += parts[at + 1] * width, at += 2) {
      const length = Math.max(0.5, parts[at + 1] * width - 1);
      rects.push(svg("rect", { x, y, width: length, height, fill: this.palette[parts[at]] }));
    }
    return rects;
  }

  edge(item) {
    const { parent, x, y } = item, lit = this.marks.path.has(item.node);
    const from = parent.x + this.layout.boxes[parent.level], middle = from + BEND / 2;
    const width = Math.max(lit ? 3 : 1, item.count == null ? 0 : 11 * item.size);
    const d = `M${from} ${parent.y}C${middle} ${parent.y} ${middle} ${y} ${from + BEND} ${y}H${x + 1}`;
    return [
      svg("path", { d, fill: "none", stroke: lit ? this.theme.text : this.theme.edge, "stroke-width": width }),
      this.text(item.branch, from + BEND + 2, y - width / 2 - 4, { bold: lit && item.labelWidth < 90, longest: LONGEST_BRANCH }),
      item.orMissing && this.text(this.tree.labels.orMissing, from + BEND + 2, y + width / 2 + 13, { size: 12, fill: this.theme.secondary }),
    ];
  }

  frame(item, x, y, width, height, plain) {
    const { theme, marks } = this, lit = marks.path.has(item.node), focused = marks.focus === item;
    const rect = (more) => svg("rect", { x, y, width, height, rx: 5, ...more });
    return [
      rect({ fill: theme.background, stroke: lit ? theme.text : plain, "stroke-width": lit ? 2 : 1 }),
      item.matches && rect({ fill: theme.classes[6], opacity: 0.35, class: "tk-match" }),
      focused && rect({ fill: "none", stroke: theme.classes[0], "stroke-width": 3, class: "tk-focus" }),
    ];
  }

  box(item) {
    const { x, y, outcomes } = item, width = this.layout.boxes[item.level], centre = x + width / 2;
    const bar = outcomes.length === 1 ? outcomes[0].bar : [], tall = item.count != null;
    const height = (tall ? 38 : 26) + (bar.length ? 6 : 0), top = y - height / 2;
    return [
      ...this.frame(item, x, top, width, height, this.theme.edge),
      this.text(item.question, centre, top + (tall ? 16 : 17.5), { bold: true, anchor: "middle" }),
      this.text(counted(this.tree, item.count), centre, top + 31, { size: 12, fill: this.theme.secondary, anchor: "middle" }),
      ...this.bar(bar, x + 6, top + height - 9, width - 11, 4),
    ];
  }

  row(item) {
    const { theme, layout: { left, right, disc } } = this, { y } = item, folded = !!item.question;
    const colour = item.outcomes[0].colour, fill = folded ? theme.background : this.palette[colour] ?? colour;
    return [
      svg("path", { d: `M${left + disc + 8} ${y + ROW / 2}H${right}`, stroke: theme.faint }),
      ...this.frame(item, left - 3, y - ROW / 2 + 2, right - left + 9, ROW - 4, "none"),
      svg("rect", { x: left, y: y - 10, width: disc, height: 20, rx: folded ? 4 : 10, fill, stroke: folded ? theme.secondary : null }),
      this.text(folded ? "+" : String(item.rule), left + disc / 2, y + 4.3, { size: 12, bold: true, anchor: "middle", fill: inkOn(fill) }),
      ...item.outcomes.flatMap((outcome, at) => this.cell(outcome, this.layout.columns[at], y, folded)),
      this.text(grouped(item.count), this.layout.counts, y + 4.5, { anchor: "end", fill: theme.secondary }),
      this.text(item.training, right, y + 4.5, { anchor: "end", fill: theme.secondary }),
    ];
  }

  cell({ text, note, percent, bar, dot, band, colour }, { text: x, mark, mean }, y, folded) {
    const { theme } = this;
    return [
      this.text(text, x, y + (note ? -2 : 4.5), { bold: !folded }),
      this.text(note, x, y + 13, { size: 12, fill: theme.secondary }),
      ...this.bar(bar, mark, y - 5, BAR, 10),
      this.text(percent, mark + BAR + 40, y + 4.5, { anchor: "end" }),
      ...(dot == null ? [] : [
        band && svg("rect", { x: mark + band[0] * BAR, y: y - 4, width: (band[1] - band[0]) * BAR, height: 8, fill: theme.edge, opacity: 0.4 }),
        svg("path", { d: `M${mark} ${y}h${BAR}`, stroke: theme.edge }),
        mean != null && svg("path", { d: `M${mark + mean * BAR} ${y - 6}v12`, stroke: theme.secondary }),
        svg("circle", { cx: mark + dot * BAR, cy: y, r: 4.5, fill: this.palette[colour] ?? colour, stroke: theme.secondary }),
      ]),
    ];
  }

  headings() {
    const { tree: { labels, root }, layout: { left, right, columns }, theme } = this;
    const style = { size: 12, bold: true, fill: theme.secondary }, y = HEAD - 7;
    return [
      svg("rect", { x: left - 6, y: 0, width: right - left + 15, height: HEAD, fill: theme.background }),
      svg("path", { d: `M${left} ${HEAD}H${right}`, stroke: theme.edge }),
      ...columns.flatMap(({ text, mark }, at) => [
        this.text(labels.outputs[at], text, y, style),
        mark && root.outcomes[at].dot == null && this.text(labels.outcomes, mark, y, style),
      ]),
      root.count != null && this.text(labels.count, this.layout.counts, y, { ...style, anchor: "end" }),
      this.text(labels.training, right, y, { ...style, anchor: "end" }),
    ];
  }

  // Paints only what shows in a window, so that a large tree costs no more than a small one.
  items({ top, bottom, left, right }, describe) {
    const edges = [], lit = [], nodes = [];
    for (const item of this.layout.shown) {
      const from = item.parent ?? item, inView = item.y > top - ROW && item.y < bottom + ROW;
      const isAcross = from.x < right && (!item.open || item.x + item.boxWidth + LONGEST > left);
      // The bends of a wide split lie on top of each other, so its first and last stand for all.
      const crosses = Math.min(item.y, from.y) < bottom && Math.max(item.y, from.y) > top &&
        (item.place < 9 || item.place === from.children.length || this.marks.path.has(item.node));
      if (item.parent && isAcross && (inView || crosses)) {
        (this.marks.path.has(item.node) ? lit : edges).push(...this.edge(item));
      }
      if ((inView && isAcross) || item === this.marks.active) {
        nodes.push(svg("g", describe(item), item.open ? this.box(item) : this.row(item)));
      }
    }
    return [svg("g", { "aria-hidden": true }, edges, lit), ...nodes];
  }

  whole(title) {
    const { width, height } = this.layout, all = { top: -ROW, left: 0, bottom: height, right: width };
    return svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONT },
      svg("title", {}, title),
      svg("rect", { width, height, fill: this.theme.background }),
      this.headings(), this.items(all, () => ({})));
  }
}

function inkOn(fill) {
  const [red, green, blue] = [1, 3, 5].map((at) => (parseInt(fill.slice(at, at + 2), 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000000" : "#FFFFFF";
}
