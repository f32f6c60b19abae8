// The items of the figure in preorder, and which of them are open.
function readTree(data) {
  const items = [], byNode = new Map();
  let rule = 1;
  for (const fields of data.items) {
    const [node, branch, term, count, size, outcomes, exact, training, orMissing, inFull, words] = fields;
    const parent = items[data.above[items.length]] ?? null, question = words ?? data.questions[data.feature[node]] ?? "";
    const item = {
      at: items.length, node, parent, branch, inFull, orMissing, term, question, count, size, exact, training, rule,
      outcomes: outcomes.map(([text, colour, note, percent, bar, dot, band]) => ({ text, colour, note, percent, bar, dot, band })),
      level: parent ? parent.level + 1 : 0, place: parent ? parent.children.length + 1 : 1,
      children: [], open: false, matches: false, x: 0, y: 0,
    };
    if (!question) rule += 1;
    parent?.children.push(item);
    items.push(item);
    byNode.set(node, item);
  }
  const leaves = items.filter((item) => !item.question);
  const depth = items.reduce((most, item) => Math.max(most, item.level), 0);
  return { ...data, items, byNode, leaves, levels: depth, root: items[0] };
}

function pathTo(item) {
  const path = [];
  for (; item; item = item.parent) path.push(item);
  return path.reverse();
}

// A path of nodes may end at a split that is joined to the one above.
const lastShown = ({ byNode }, path) => byNode.get(path.findLast((node) => byNode.has(node)));

// The last condition on each feature has the earlier ones merged into it.
function conditionsOf(tree, item) {
  const terms = new Map();
  for (const step of pathTo(item).slice(1)) {
    const feature = tree.feature[step.parent.node];
    terms.set(feature < 0 ? -step.at : feature, step.term.replaceAll("\b", () => step.parent.question));
  }
  return [...terms.values()].join(tree.labels.both) || tree.labels.always;
}

const answerOf = (item) => item.outcomes.map((outcome) => outcome.text).filter(Boolean).join(", ");
const percentOf = (item) => item.outcomes.map((outcome) => outcome.percent).filter(Boolean).join(", ");
const counted = ({ labels }, count) =>
  count == null ? "" : `${grouped(count)} ${count === 1 ? labels.one : labels.many}`;

function openToDepth(tree, depth) {
  for (const item of tree.items) item.open = item.level < depth && !!item.question;
}

function openLargest(tree, rows, depth) {
  const waiting = [tree.root];
  for (let shown = 1; waiting.length; ) {
    const item = waiting.sort((a, b) => a.size - b.size).pop();
    const more = item.children.length - 1;
    if (more < 0 || (item.level && (item.level >= depth || shown + more > rows))) continue;
    item.open = true;
    shown += more;
    if (shown < rows) waiting.push(...item.children);
  }
}

function reveal(item) {
  for (let above = item.parent; above; above = above.parent) above.open = true;
}

// Marks what a query finds and opens the way to it. Returns the matches and the rules they touch.
function search(tree, query) {
  const plain = (text) => text.normalize("NFKC").toLowerCase();
  const wanted = plain(query.trim()), has = (text) => plain(text).includes(wanted);
  const touched = [], leads = [];
  for (const item of tree.items) {
    item.matches = !!wanted && (has(item.question || answerOf(item)) || has(item.inFull || item.branch));
    touched[item.at] = !wanted || item.matches || touched[item.parent?.at];
  }
  for (const item of tree.items.slice(1).reverse()) {
    if (item.matches || leads[item.at]) leads[item.parent.at] = item.parent.open = true;
  }
  return {
    matches: tree.items.filter((item) => item.matches),
    rules: tree.leaves.filter((leaf) => touched[leaf.at]),
  };
}
