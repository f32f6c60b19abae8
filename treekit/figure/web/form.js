// "Try a case": one field for each feature that the tree asks about.
function caseForm(tree, stage) {
  const { labels } = tree, readers = new Map();
  const fields = html("div", { class: "tk-fields" }), result = html("output", { "aria-live": "polite" });

  function answer() {
    const { path, feature, cause } = walkCase(tree, (feature) => readers.get(feature)());
    const item = lastShown(tree, path);
    const exact = cause ? null : item.exact ?? tree.walk.stays[path.at(-1)];
    const text = item.outcomes[0].dot == null ? answerOf(item) : exact ?? answerOf(item);
    if (cause) result.textContent = format(labels[cause], tree.questions[feature]);
    else result.textContent = item.question ? exact : `${format(labels.ruleNumber, item.rule)}: ${text}`;
    if (exact == null) delete result.dataset.answer;
    else result.dataset.answer = exact;
    stage.show(item, path);
  }

  function build() {
    readers.clear();
    fields.replaceChildren();
    for (const field of tree.walk.fields) {
      const [control, read] = field.numeric ? typedField(field) : choiceField(field, labels);
      readers.set(field.feature, read);
      fields.append(html("label", {}, tree.questions[field.feature], control));
    }
  }

  function clear() {
    build();
    result.textContent = "";
    delete result.dataset.answer;
    stage.path.clear();
    stage.paint();
  }

  build();
  const keydown = (event) => event.key === "Enter" && event.target.matches("input") && answer();
  return html("details", { class: "tk-form", open: readers.size <= 24 ? "" : null, input: answer, keydown },
    html("summary", {}, labels.try), fields,
    html("div", { class: "tk-bar" }, button(labels.run, answer), button(labels.clear, clear), result,
      html("span", { class: "tk-help tk-push" }, labels.blank)));
}

function typedField({ choices, start }) {
  const input = html("input", { type: "text", autocomplete: "off", spellcheck: "false", value: start });
  return [input, () => {
    const number = spelledNumber(input.value), missing = !input.value.trim();
    let code = choices.findIndex(([text]) => text === input.value);
    if (code < 0 && number != null) code = choices.findIndex(([, own]) => own && spelledNumber(own) == number);
    return { missing, number, code };
  }];
}

function choiceField({ choices, start }, labels) {
  const options = choices.flatMap(([text], code) => (text ? [html("option", { value: code }, text)] : []));
  const select = html("select", {}, html("option", { value: "" }), options, html("option", { value: -1 }, `(${labels.anyOther})`));
  if (start) select.value = choices.findIndex(([text]) => text === start);
  return [select, () => select.value === ""
    ? { missing: true, code: choices.findIndex(([text]) => !text) }
    : { missing: choices[select.value]?.[2], code: +select.value }];
}
