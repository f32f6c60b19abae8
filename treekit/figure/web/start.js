// Brings each tree on the page to life, once.
function start(host) {
  const tree = readTree(JSON.parse(host.querySelector("script[type='application/json']").textContent));
  const stage = new Stage(tree, host.dataset.name, (item) => table.mark(item));
  const table = new RulesTable(tree, (leaf) => {
    stage.show(leaf);
    stage.element.scrollIntoView({ block: "nearest" });
  });
  const printed = html("div", { class: "tk-print" }), live = host.querySelector(".tk-live");
  live.append(stage.element, html("p", { class: "tk-help" }, tree.labels.help), printed);
  host.querySelector(".tk-tools").append(tree.walk?.fields.length ? caseForm(tree, stage) : "", table.element);
  table.element.open = !host.matches(".has-still"); // A report has its own list of rules.
  host.classList.add("is-live");
  addEventListener("beforeprint", () => printed.replaceChildren(stage.whole()));

  openFirst(tree, stage.width || 900);
  live.prepend(toolbar(tree, stage, table));
  stage.arrange(true);
  stage.home();
  if (tree.path.length) stage.show(lastShown(tree, tree.path));
}

// Opens as many levels as fit the width at full size.
function openFirst(tree, width) {
  if (tree.depth != null) return openToDepth(tree, tree.depth);
  for (let depth = Math.min(tree.levels, 8); depth > 0; depth--) {
    openToDepth(tree, 0);
    openLargest(tree, 16, depth);
    if (layOut(tree).width <= width) return;
  }
}

function toolbar(tree, stage, table) {
  const { labels } = tree, status = html("span", { role: "status" });
  let matches = [], next = 0, openBefore = null;
  const step = () => {
    if (!matches.length) return;
    reveal((stage.active = matches[next++ % matches.length]));
    stage.arrange();
    stage.bringIntoView(stage.active);
  };
  const query = html("input", {
    type: "search", placeholder: labels.searchHint,
    keydown: (event) => event.key === "Enter" && step(),
    input: () => {
      const isEmpty = !query.value.trim();
      // Each letter typed starts from what was open before the search.
      openBefore ??= tree.items.map((item) => item.open);
      tree.items.forEach((item, at) => (item.open = openBefore[at]));
      if (isEmpty) openBefore = null;
      const found = search(tree, query.value);
      [matches, next] = [found.matches, 0];
      status.textContent = isEmpty ? "" : format(labels.found, grouped(matches.length));
      table.list(found.rules);
      stage.arrange();
      stage.home();
      step();
    },
  });
  const opened = tree.items.reduce((most, item) => (item.open ? Math.max(most, item.level + 1) : most), 0);
  const depthText = html("span", { "aria-hidden": true }, opened);
  const depth = html("input", {
    type: "range", min: 0, max: tree.levels, value: opened,
    input: () => {
      openToDepth(tree, +(depthText.textContent = depth.value));
      stage.arrange();
      stage.home();
    },
  });
  const save = (kind, more) => button(kind, () => stage.save(kind), { "aria-label": format(labels.save, kind), ...more });
  return html("div", { class: "tk-bar" },
    html("label", {}, labels.depth, depth, depthText),
    button("−", () => stage.zoomBy(0.8), { "aria-label": labels.zoomOut }),
    button("+", () => stage.zoomBy(1.25), { "aria-label": labels.zoomIn }),
    button(labels.fit, () => stage.fit()),
    html("label", { class: "tk-search" }, labels.search, query), status,
    save("SVG", { class: "tk-push" }), save("PNG"));
}

for (const host of document.querySelectorAll(".treekit-tree:not(.is-live)")) start(host);
