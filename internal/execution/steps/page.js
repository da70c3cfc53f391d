// Does the part of a step that is in the page. It answers {problem} while the page is not ready for the step, adding
// {final: true} if it never will be.
(action, selector, value) => {
  const squeeze = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  const isField = (e) => e.matches("input, textarea");
  const textOf = (e) => (isField(e) ? e.value : (e.innerText ?? e.textContent));
  const shown = (e) => {
    const box = e.getBoundingClientRect();
    return box.width > 0 && box.height > 0 && e.checkVisibility({ visibilityProperty: true });
  };
  const everywhere = (root, css) => [
    ...root.querySelectorAll(css),
    ...[...root.querySelectorAll("*")].flatMap((e) => (e.shadowRoot ? everywhere(e.shadowRoot, css) : [])),
  ];
  const having = (css, text) =>
    everywhere(document, css).filter((e) => squeeze(textOf(e)).toLowerCase().includes(squeeze(text).toLowerCase()));

  const find = () => {
    let m;
    if ((m = selector.match(/^text=(["']?)(.*)\1$/s))) {
      const found = having("body *", m[2]).filter((e) => shown(e) && (!m[1] || squeeze(textOf(e)) === squeeze(m[2])));
      const innermost = found.filter((e) => !found.some((other) => other !== e && e.contains(other)));
      const exact = innermost.filter((e) => squeeze(textOf(e)) === squeeze(m[2]));
      return exact.length ? exact : innermost;
    }
    if ((m = selector.match(/^(.+):has-text\((["'])(.*)\2\)$/s))) return having(m[1], m[3]);
    if ((m = selector.match(/^(?:xpath=(.*)|(\/\/.*))$/s))) {
      const nodes = document.evaluate(m[1] ?? m[2], document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      return Array.from({ length: nodes.snapshotLength }, (_, i) => nodes.snapshotItem(i)).filter((n) => n instanceof Element);
    }
    return everywhere(document, selector.replace(/^css=/, ""));
  };

  const click = (e) => {
    e.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const box = e.getClientRects()[0];
    const x = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
    const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
    const top = e.getRootNode().elementFromPoint(x, y);
    if (!top) return { problem: "it is off the screen" };
    if (e.contains(top) || top.closest("label")?.control === e) return { x, y };
    return { problem: `it is covered by <${top.localName}${top.id ? "#" + top.id : ""}>` };
  };

  const assign = (e, text) => {
    // Frameworks replace the element's own setter, and would take the change for theirs.
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(e), "value").set.call(e, text);
    if (e.value !== text) return { problem: "the field does not take that value", final: true };
    for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, { bubbles: true }));
    return {};
  };

  const fill = (e) => {
    if (e.localName === "select") {
      const option = [...e.options].find((o) => o.value === value || squeeze(o.label) === squeeze(value));
      return option ? assign(e, option.value) : { problem: "it has no such option, only " + [...e.options].map((o) => o.label).join(", ") };
    }
    if (!(isField(e) || e.isContentEditable) || /^(checkbox|radio|file|button|submit|reset|image)$/.test(e.type)) {
      return { problem: `this <${e.localName}> takes no text; click it instead`, final: true };
    }
    if (e.readOnly) return { problem: "it is read-only" };
    if (/^(date|time|datetime-local|month|week|color|range)$/.test(e.type)) return assign(e, value);
    e.focus();
    isField(e) ? e.select() : getSelection().selectAllChildren(e);
    return { typing: true };
  };

  if (action === "expect_url_contains") return { text: location.href };
  if (!selector) return { text: textOf(document.body ?? document.documentElement) };
  let found;
  try {
    found = find();
  } catch {
    return { problem: "the selector is not valid; write CSS, text=WORDS or xpath=PATH", final: true };
  }
  const visible = found.filter(shown);
  if (!visible.length) return { problem: found.length ? "what matches the selector is hidden" : "nothing matches the selector" };
  if (action === "expect_text") return { text: visible.map(textOf).join("\n") };
  if (action === "wait_for_selector") return {};
  const e = action === "click" ? visible[0] : (visible[0].control ?? visible[0]);
  if (e.matches(":disabled")) return { problem: "it is disabled" };
  if (action === "click") return click(e);
  if (action === "fill") return fill(e);
  e.focus();
  return {};
}
