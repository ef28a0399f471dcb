import { measureDownload } from "./support/download.js";
import { Planner, expect, test } from "./support/planner.js";

const DOWNLOAD_BUDGET_BYTES = 3_000_000;

test("a shared link shows its figures within 3 MB", async ({ planner, browser }) => {
  await planner.setServers(32);
  await planner.settled();

  const { gzippedBytes, gpus } = await measureDownload(browser, await planner.shareLink());

  expect(gpus).toBe("256");
  expect([...gzippedBytes.keys()]).toEqual(expect.arrayContaining(["app_bg.wasm", "worker.js"]));
  const totalBytes = [...gzippedBytes.values()].reduce((sum, bytes) => sum + bytes);
  expect(totalBytes).toBeLessThanOrEqual(DOWNLOAD_BUDGET_BYTES);
});

test("the page and its workers share one download of the program", async ({ page, context }) => {
  const programs = [];
  context.on("request", (request) => {
    if (request.url().endsWith(".wasm")) programs.push(request.url().split("/").at(-1));
  });

  await new Planner(page).open();

  expect(page.workers().length).toBeGreaterThan(1);
  expect(programs).toEqual(["app_bg.wasm"]);
});

test("the page takes an edit before the workers have started", async ({ page }) => {
  let releaseWorkers;
  const workersReleased = new Promise((resolve) => (releaseWorkers = resolve));
  await page.route("**/worker.js", async (route) => {
    await workersReleased;
    await route.continue();
  });
  const planner = new Planner(page);
  await page.goto("./");

  await planner.card("GPU servers").click();
  await planner.type("Count", "32");
  await expect(page.locator(".app")).toHaveClass(/stale/);
  await planner.button("Cables").click();
  releaseWorkers();

  await expect(planner.figure("gpus")).toHaveText("256");
  await expect(page.locator(".cables tbody tr").first()).toBeVisible();
  expect(planner.faults).toEqual([]);
});

test("it starts on a host that does not know WebAssembly's media type", async ({ page }) => {
  await page.route("**/app_bg.wasm", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, contentType: "application/octet-stream" });
  });

  const planner = await new Planner(page).open();

  await expect(planner.figure("gpus")).toHaveText("512");
});

test("an export whose code fails to load says so, and works on the next try", async ({ page }) => {
  await page.route("**/files_bg.wasm", (route) => route.abort());
  const planner = await new Planner(page).open();

  await planner.button("Export").click();
  await planner.dialog.getByText("Workbook", { exact: true }).click();
  await expect(page.getByText("could not be loaded")).toBeVisible();

  await page.unrouteAll();
  const workbook = await planner.exported("Workbook");
  expect(workbook.text).toMatch(/^PK/);
});

test("What-if opens without the second program, and a study that fails to load works on the next visit", async ({ page }) => {
  await page.route("**/files_bg.wasm", (route) => route.abort());
  const planner = await new Planner(page).open();
  const refusal = page.locator(".cannot-run");

  await planner.button("What-if").click();
  await planner.settled();
  await expect(refusal).toHaveCount(0);
  await planner.button("What is the worst failure?").click();
  await expect(refusal).toContainText("connection");

  await page.unrouteAll();
  await planner.button("Design").click();
  await planner.button("What-if").click();
  await expect(page.getByRole("region", { name: "Single failures" }).getByRole("row").nth(1)).toBeVisible();
});
