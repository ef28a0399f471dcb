// Loads the WebAssembly of the page and its workers, from the site or from inside the single file.

/** @type {Map<string, Promise<WebAssembly.Module>>} Each is compiled once, however often a worker restarts. */
const modules = new Map();

/** @type {Map<string, string>} */
const addresses = new Map();

/**
 * @param {string} name
 * @returns {Uint8Array<ArrayBuffer> | undefined} A file that the single file holds.
 */
function embedded(name) {
  const encoded = document.querySelector(`script[data-file="${name}"]`)?.textContent;
  if (!encoded) return undefined;
  const text = atob(encoded);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/** @param {string} name */
function scriptAddress(name) {
  let address = addresses.get(name);
  if (!address) {
    const bytes = embedded(name);
    address = bytes ? URL.createObjectURL(new Blob([bytes], { type: "text/javascript" })) : beside(name);
    addresses.set(name, address);
  }
  return address;
}

/** @param {string} name */
function beside(name) {
  return new URL(`../${name}`, import.meta.url).href;
}

/** @param {string} name */
async function compile(name) {
  const packed = embedded(name);
  const response = packed
    ? new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate")))
    : await fetch(beside(name));
  if (!response.ok) throw new Error(`The server answered ${response.status} for ${name}.`);
  // Plain hosts do not always know WebAssembly's media type, which streaming insists on.
  return response.headers.get("Content-Type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

/** @param {string} program */
function moduleOf(program) {
  const module = modules.get(program) ?? compile(`${program}_bg.wasm`);
  modules.set(program, module);
  // The next try may find the network back.
  module.catch(() => modules.delete(program));
  return module;
}

/** @param {string} program */
function closplanWorker(program) {
  const worker = new Worker(scriptAddress(`${program}.js`));
  moduleOf(program).then(
    (module) => worker.postMessage(module),
    () => worker.dispatchEvent(new Event("error")),
  );
  return worker;
}

/** @type {Promise<WebAssembly.Exports>} */
let started;

/**
 * Adds the rest of the page's code to its instance, and calls back into it.
 * @param {number} callback A place in the page's table of functions.
 * @param {number} context
 */
async function loadRest(callback, context) {
  const [module, shared] = [await moduleOf("rest").catch(() => undefined), await started];
  const isLoaded = Boolean(module && (await WebAssembly.instantiate(module, { __wasm_split: shared })));
  /** @type {WebAssembly.Table} */ (shared.__indirect_function_table).get(callback)(context, isLoaded);
}

/** @type {string | undefined} */
let answers;

function closplanAnswers() {
  const taken = answers;
  answers = undefined;
  return taken;
}

/** The example's results only save a wait, so the page does without them. The single file has nothing to wait for. */
async function fetchAnswers() {
  if (document.querySelector("script[data-file]")) return;
  answers = await fetch(beside("example.json")).then((response) => response.text()).catch(() => undefined);
}

/** @param {string} message */
function tell(message) {
  const notice = document.getElementById("loading");
  notice?.setAttribute("role", "alert");
  notice?.replaceChildren(message);
}

async function start() {
  if (typeof WebAssembly !== "object") {
    tell("Closplan needs WebAssembly, which this browser lacks or has turned off. Use a current Chrome, Edge, Firefox or Safari.");
    return;
  }
  try {
    const loading = Promise.all([import(scriptAddress("page.js")), moduleOf("page"), fetchAnswers()]);
    // A link's first figures need the worker, so it loads meanwhile.
    if (location.hash) moduleOf("worker");
    const [page, module] = await loading;
    started = page.default({ module_or_path: module });
    await started;
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    tell(`Closplan could not be loaded. Check the connection and reload the page. Saved designs are unharmed. (${cause})`);
  }
}

Object.assign(globalThis, { closplanWorker, closplanAnswers, closplanLoader: { __wasm_split_load_rest: loadRest } });
start().then(() => dispatchEvent(new Event("closplan-start-ended")));

export {};
