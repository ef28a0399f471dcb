// What the user sees after a panic. The page's own code cannot be trusted then, so none of it is used.

/** Where the page notes which design this tab has open. */
const OPEN_IN_THIS_TAB = "closplan.open";

/** A JSON list of file names and texts: the open design, and any that could not be saved. */
let kept = "[]";
let hasCrashed = false;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {[string, string]} file */
function downloadButton([name, text]) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  const onclick = () => element("a", { href, download: name }).click();
  return element("button", { onclick }, `Download ${name}`);
}

function reloadWithExample() {
  try {
    sessionStorage.setItem(OPEN_IN_THIS_TAB, "nothing");
  } finally {
    history.replaceState(null, "", location.href.split("#")[0]);
    location.reload();
  }
}

/** @param {string} cause */
function closplanCrashed(cause) {
  if (hasCrashed) return;
  hasCrashed = true;
  const actions = element(
    "div",
    { className: "rescue" },
    element("button", { className: "primary", onclick: () => location.reload() }, "Reload"),
    element("button", { onclick: reloadWithExample }, "Reload with the example"),
    ...JSON.parse(kept).map(downloadButton),
  );
  const body = element(
    "div",
    { className: "dialog-body" },
    element("h2", {}, "Closplan has stopped because of a fault"),
    element("p", {}, "Reload to go on from your last change. If the design was marked as not saved, download it first."),
    element("p", {}, "If this design stops Closplan again, reload with the example. Your designs stay under Open."),
    actions,
    element("p", { className: "hint" }, cause),
  );
  const dialog = element("dialog", { role: "alertdialog", ariaLabel: "Closplan has stopped" }, body);
  // The page behind it no longer works.
  dialog.addEventListener("close", () => dialog.showModal());
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * Running out of memory stops WebAssembly with no panic.
 * @param {unknown} error
 */
function watch(error) {
  if (typeof WebAssembly === "object" && error instanceof WebAssembly.RuntimeError) closplanCrashed(error.message);
}

/** @param {string} files */
function closplanKeep(files) {
  kept = files;
}

addEventListener("error", (event) => watch(event.error));
addEventListener("unhandledrejection", (event) => watch(event.reason));
Object.assign(globalThis, { closplanCrashed, closplanKeep });

export {};
