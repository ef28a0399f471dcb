import { once } from "node:events";
import { copyFile, cp, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { DIST, SUB_PATH, host } from "./support/host.js";
import { Planner, expect, test as base } from "./support/planner.js";

const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  folder: async ({}, use) => {
    const folder = await mkdtemp(join(tmpdir(), "closplan-"));
    await use(folder);
    await rm(folder, { recursive: true });
  },
  /** A copy of the site on a server of its own, which a test can change or stop. */
  site: async ({ folder }, use) => {
    await cp(DIST, folder, { recursive: true });
    const server = host(folder).listen(0, "127.0.0.1");
    await once(server, "listening");
    const stop = () => server.close().closeAllConnections();
    await use({ address: `http://127.0.0.1:${server.address().port}${SUB_PATH}`, stop });
    stop();
  },
});

test.use({ serviceWorkers: "allow" });

async function visit(page, address) {
  const planner = await new Planner(page).open(address);
  await expect.poll(() => page.evaluate(() => navigator.serviceWorker.controller?.state), { timeout: 30_000 }).toBe("activated");
  return planner;
}

/** Uses each worker: planning, the simulation, a study and the spreadsheets. */
async function work(planner, servers) {
  await planner.setServers(servers);
  await planner.button("Traffic").click();
  await planner.settled();
  await expect(planner.page.locator("main canvas").first()).toBeVisible();
  await planner.button("What-if").click();
  await planner.button("What is the worst failure?").click();
  await expect(planner.page.getByRole("region", { name: "Single failures" }).getByRole("row").nth(1)).toBeVisible();
  expect((await planner.exported("Workbook")).text).toMatch(/^PK/);
  await planner.button("Design").click();
  await expect(planner.page.getByRole("alert")).toHaveCount(0);
}

const builds = (page) => page.evaluate(() => caches.keys());
const buildOf = (page) => page.evaluate(() => document.scripts[0].src.match(/build-\w+/)[0]);

test("after one visit it works with the server gone", async ({ page, site }) => {
  const planner = await visit(page, site.address);
  const link = await planner.shareLink();
  site.stop();
  await page.reload();
  await planner.settled();
  await work(planner, 16);
  await planner.open(link.replace("#", "?from=chat#"));
  await expect(planner.figure("gpus")).toHaveText("512");
  expect(planner.faults).toEqual([]);
});

test("it can be installed", async ({ playwright, launchOptions, site }) => {
  // Chromium installs nothing from a private window, which is what a test's page is.
  const context = await playwright.chromium.launchPersistentContext("", launchOptions);
  const page = await context.newPage();
  await visit(page, site.address);
  const session = await context.newCDPSession(page);
  expect((await session.send("Page.getAppManifest")).errors).toEqual([]);
  expect((await session.send("Page.getInstallabilityErrors")).installabilityErrors).toEqual([]);
  await context.close();
});

test("a new deployment is picked up whole, and never half", async ({ page, context, site, folder }) => {
  test.slow();
  const planner = await visit(page, site.address);
  const [old, next] = [await buildOf(page), "build-next"];
  await rename(join(folder, old), join(folder, next));
  for (const name of ["index.html", "service-worker.js"]) {
    await writeFile(join(folder, name), (await readFile(join(folder, name), "utf8")).replaceAll(old, next));
  }
  const update = async () => {
    const registration = await (await navigator.serviceWorker.ready).update();
    const worker = registration.installing;
    while (worker && !["activated", "redundant"].includes(worker.state)) {
      await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
    }
  };

  const late = join(folder, next, "files_bg.wasm");
  await rename(late, `${late}.uploading`);
  await page.evaluate(update);
  await planner.open(site.address);
  expect([await buildOf(page), (await builds(page)).length]).toEqual([old, 1]);

  await rename(`${late}.uploading`, late);
  await page.evaluate(update);
  await expect(page.getByText("A new version of Closplan is ready.")).toBeVisible();
  // The server no longer has the old build, and a tab that stays on it still works.
  const other = await visit(await context.newPage(), site.address);
  expect(await buildOf(other.page)).toBe(next);
  await other.page.close();
  await work(planner, 16);

  await planner.button("Reload").click();
  await expect.poll(() => buildOf(page).catch(() => old)).toBe(next);
  await expect(planner.figure("gpus")).toHaveText("128");
  await expect.poll(() => builds(page)).toEqual([expect.stringContaining(next)]);
});

test("it asks no other origin for anything, and its policy allows no inline code", async ({ page, context, site }) => {
  const asked = [];
  context.on("request", (request) => asked.push(new URL(request.url()).origin));
  const planner = await visit(page, site.address);
  await work(planner, 16);
  expect([new Set(asked), planner.faults]).toEqual([new Set([new URL(site.address).origin]), []]);

  const violated = await page.evaluate(() => {
    document.head.append(Object.assign(document.createElement("script"), { textContent: "document.title = 'run'" }));
    return new Promise((resolve) => addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective)));
  });
  expect(violated).toBe("script-src-elem");
  await expect(page).not.toHaveTitle("run");
});

test("the single file runs from the disk, and its links point where the user says", async ({ page, context, folder, baseURL }) => {
  test.slow();
  await copyFile(join(DIST, "closplan.html"), join(folder, "closplan.html"));
  const asked = new Set();
  page.on("request", (request) => asked.add(new URL(request.url()).protocol));
  const planner = await new Planner(page).open(pathToFileURL(join(folder, "closplan.html")).href);
  await expect(planner.figure("checkpoint")).toHaveText("22.1 s");
  await work(planner, 16);
  await expect(planner.status).toHaveText("Saved in this browser");

  await planner.button("Share link").click();
  const address = planner.dialog.getByLabel("Hosted at");
  await address.fill("planner.local");
  await address.press("Enter");
  await expect(planner.dialog.getByRole("alert")).toContainText("must start with https://");
  await address.fill(baseURL);
  await page.reload();
  await planner.settled();
  const hosted = await new Planner(await context.newPage()).open(await planner.shareLink());
  await expect(hosted.figure("gpus")).toHaveText("128");

  await hosted.setServers(24);
  const link = await hosted.shareLink();
  await planner.button("Open").click();
  await planner.dialog.getByLabel("Link").fill(link);
  await planner.button("Open the link").click();
  await expect(planner.figure("gpus")).toHaveText("192");
  expect([[...asked].filter((scheme) => scheme.startsWith("http")), planner.faults]).toEqual([[], []]);
});
