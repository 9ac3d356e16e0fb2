// The workshop's page: it shows a mistake at its field, writes lines from small forms, and keeps those and its folds over a redraw.
(() => {
  const [form, draft, trial, habits] = ["workshop", "draft", "trial", "habits"].map((id) => document.getElementById(id));

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("keydown", (press) => {
    if (press.key !== "Enter" || !press.target.matches("input[type=text], input[type=number]")) return;
    press.preventDefault();
    [...press.target.closest("[data-enter], [data-adds]")?.querySelectorAll("button") ?? []].pop()?.click();
  });

  function showMistake() {
    for (const old of draft.querySelectorAll(".problem")) old.remove();
    for (const old of draft.querySelectorAll("[aria-invalid]")) old.removeAttribute("aria-invalid");
    const mistake = trial.querySelector("[data-blames]");
    if (!mistake) return;
    const fields = JSON.parse(mistake.dataset.blames).map((name) => [...document.getElementsByName(name)].pop());
    const field = fields.find(Boolean);
    if (!field) return;
    field.setAttribute("aria-invalid", "true");
    field.closest(".field").append(element("p", { className: "problem" }, mistake.textContent));
    reveal(field);
  }

  function reveal(node) {
    for (let fold = node.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  }

  // The server may not have heard of the latest choice, so the chips are drawn again only when they differ.
  function listHabits() {
    const [fresh, chosen] = [trial.querySelector("template")?.content, habits.querySelector(":checked")?.value];
    if (!fresh || fresh.textContent.trim() === habits.textContent.trim()) return;
    habits.replaceChildren(fresh.cloneNode(true));
    for (const one of habits.querySelectorAll("input")) if (one.value === chosen) one.checked = true;
  }
  new MutationObserver(() => [showMistake(), listHabits()]).observe(trial, { childList: true });

  // A row that was renamed or has just been added has a new id, so it is known by its name too.
  const nameOf = (fold) => fold.matches(".rows > *") && fold.querySelector("input").value.toLowerCase().replace(/[ _-]/g, "");
  document.addEventListener("htmx:before:swap", ({ detail: { ctx } }) => {
    if (ctx.target !== draft) return;
    const open = [...draft.querySelectorAll("details[open][id]")];
    const started = [...draft.querySelectorAll("[data-adds]")].filter((fold) => blanksOf(fold).some(isFilled));
    ctx.before = { ids: open.map((fold) => fold.id), names: open.map(nameOf), started: new Map(started.map((fold) => [placeOf(fold), fold])) };
  });
  document.addEventListener("htmx:after:swap", ({ detail: { ctx: { before } } }) => {
    if (!before) return;
    for (const fold of draft.querySelectorAll("details[id]")) {
      fold.open ||= before.ids.includes(fold.id) || (nameOf(fold) && before.names.includes(nameOf(fold)));
    }
    for (const fold of draft.querySelectorAll("[data-adds]")) {
      if (before.started.has(placeOf(fold))) refill(fold, before.started.get(placeOf(fold)));
    }
  });

  // The small forms have no named fields, so they are no part of the track until their line is added.
  // The server never hears of them, so a half-filled one is carried over a redraw here.
  const blanksOf = (node) => [...node.querySelectorAll("[data-pattern] :is(input[type=text], select)")];
  const isFilled = (blank) => (blank.options ? blank.selectedIndex > 0 : blank.value);
  function placeOf(fold) {
    const [row, path] = [fold.closest(".rows > *"), fold.dataset.to.replace(/^new\./, "").split(".")];
    return row ? [path[1], nameOf(row), path[path.length - 1]].join() : fold.dataset.to;
  }
  function refill(fold, old) {
    build(fold);
    const put = (field, value) => {
      field.value = value;
      if (field.selectedIndex < 0) field.selectedIndex = 0; // what was chosen is no longer offered
    };
    put(fold.querySelector("select"), old.querySelector("select").value);
    for (const pattern of old.querySelectorAll("[data-pattern]")) {
      const fresh = fold.querySelector(`[data-pattern="${CSS.escape(pattern.dataset.pattern)}"]`);
      if (fresh) blanksOf(fresh).forEach((blank, place) => put(blank, blanksOf(pattern)[place].value));
    }
    showPattern(fold);
    reveal(fold);
  }

  draft.addEventListener("toggle", ({ target: fold }) => fold.open && fold.dataset.adds && build(fold), true);
  function build(fold) {
    if (fold.children.length > 1) return;
    const patterns = document.getElementById(`adds-${fold.dataset.adds}`).content.cloneNode(true);
    const options = [...patterns.children].map((one) => element("option", {}, one.dataset.pattern));
    const kind = element("label", { className: "field", hidden: options.length < 2 }, element("b", {}, "What kind"), element("select", {}, ...options));
    const button = element("button", { type: "button", className: "small" }, "Add this line");
    fold.append(element("div", { className: "stack" }, kind, patterns, element("p", {}, button)));
    showPattern(fold);
  }

  function showPattern(fold) {
    fold.querySelectorAll("[data-pattern]").forEach((one, place) => { one.hidden = place !== fold.querySelector("select").selectedIndex; });
  }
  form.addEventListener("change", (event) => {
    const fold = event.target.closest("[data-adds]");
    if (fold) showPattern(fold);
    if (fold || event.target.name === "own-act") event.stopPropagation();
  }, true);

  draft.addEventListener("click", ({ target }) => {
    const fold = target.closest("button")?.closest("[data-adds]");
    if (!fold) return;
    const pattern = fold.querySelector("[data-pattern]:not([hidden])");
    const blanks = [...pattern.querySelectorAll("[data-before]")];
    const empty = blanks.find((one) => one.matches("input:not([data-optional])") && !one.value.trim());
    if (empty) {
      complain(`Fill in “${empty.previousElementSibling.textContent}” first.`);
      empty.focus();
      return;
    }
    const valueOf = (one) => (one.type === "text" ? one.value.trim() : one.value);
    const line = blanks.map((one) => valueOf(one) && one.dataset.before + valueOf(one) + one.dataset.after).join("");
    const lines = form.elements[fold.dataset.to];
    lines.value = withLine(lines.value.trim(), line, pattern.querySelector("[data-place]")?.value || pattern.dataset.joins);
    lines.rows = lines.value.split("\n").length + 1;
    lines.dispatchEvent(new Event("change", { bubbles: true }));
    for (const one of blanksOf(pattern)) one.value = one.options?.[0].value ?? "";
  });

  function withLine(text, line, joins) {
    if (joins === "else") return `${text}\nelse${line.startsWith("if ") ? "" : ":"} ${line}`;
    return text && !joins ? `${text}\n${line}` : text + (text && (text.endsWith(":") ? " " : joins)) + line;
  }
})();
