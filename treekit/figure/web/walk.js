// Takes a case through the tree by the same routes as treekit's classify.
const NUMBER = /^[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|inf)$/;

// A whole number stays exact beyond 2^53, as it does in Python.
function spelledNumber(typed) {
  const text = typed.trim().toLowerCase().replace(/[０-９]/g, (digit) => digit.normalize("NFKC"));
  if (!NUMBER.test(text)) return text === "true" ? 1 : text === "false" ? 0 : null;
  if (/^[-+]?\d{1,298}$/.test(text)) return BigInt(text.replace("+", ""));
  return Number(text.replace("inf", "Infinity"));
}

// Each split has its own question, and then any surrogates. A target below 0 leads to no child.
const STAY = -1;

function readSplits({ walk, parent, feature }) {
  const exact = (bound) => (typeof bound === "string" ? spelledNumber(bound) : bound), splits = new Map();
  for (const [node, questions] of Object.entries(walk.splits)) {
    splits.set(+node, questions.map(([feature, cuts, listed, missing, other]) =>
      ({ feature, cuts: cuts.map(([bound, to]) => [exact(bound), to]), listed, missing, other })));
  }
  walk.cuts.forEach((node, at) => {
    if (!splits.has(parent[node])) splits.set(parent[node], [{ feature: feature[parent[node]], cuts: [] }]);
    splits.get(parent[node])[0].cuts.push([exact(walk.bounds[at]), node]);
  });
  for (const node of walk.missing) splits.get(parent[node])[0].missing = node;
  return splits;
}

// A value has `missing`, its `number` if it is one, and its `code` if it is a known category.
function route({ cuts, listed, missing, other }, value) {
  if (!cuts.length) return value.code in listed ? listed[value.code] : value.missing ? missing : other;
  return value.missing ? missing : cuts.find(([bound]) => value.number <= bound)[1];
}

// Returns the nodes passed and, if the case gets no answer, the cause and the feature.
function walkCase(tree, valueOf) {
  const splits = (tree.splits ??= readSplits(tree)), path = [0];
  for (let questions; (questions = splits.get(path.at(-1))); ) {
    let target;
    for (const question of questions) {
      const { feature, cuts } = question, value = valueOf(feature);
      if (cuts.length && !value.missing && value.number == null) return { path, feature, cause: "notNumber" };
      if ((target = route(question, value)) != null) break;
    }
    if (target === STAY) break;
    const [{ feature }] = questions;
    if (!(target > 0)) return { path, feature, cause: valueOf(feature).missing ? "needs" : "refuses" };
    path.push(target);
  }
  return { path };
}

// The cuts of the split above a node, to the last digit.
function exactLimits(tree, node) {
  const [{ cuts }] = (tree.walk && (tree.splits ??= readSplits(tree)).get(tree.parent[node])) ?? [{ cuts: [] }];
  return cuts.flatMap(([bound, child], at) => {
    if (child !== node) return [];
    return [at && `> ${cuts[at - 1][0]}`, bound < Infinity && `≤ ${bound}`].filter(Boolean).join(", ");
  }).join(tree.labels.either);
}
