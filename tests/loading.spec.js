import { firstDownload } from "./support/download.js";
import { Planner, expect, test } from "./support/planner.js";

test("the first screen has every figure and takes an edit within 1 MB", async ({ page }) => {
  const planner = new Planner(page);
  const { sizes, release } = await firstDownload(planner);
  expect([...sizes.values()].reduce((sum, bytes) => sum + bytes)).toBeLessThanOrEqual(1e6);
  await expect(planner.figure("gpus")).toHaveText("512");
  await expect(page.locator(".headline .value", { hasText: "…" })).toHaveCount(0);

  await planner.card("GPU servers").click();
  await planner.type("Count", "32");
  await expect(page.locator(".app")).toHaveClass(/stale/);
  await planner.button("Cables").click();
  await expect(page.getByRole("status").filter({ hasText: "still loading" })).toBeVisible();
  release();
  await expect(planner.figure("gpus")).toHaveText("256");
  await expect(page.locator(".cables tbody tr").first()).toBeVisible();
  expect(planner.faults).toEqual([]);
});

test("views that fail to load say so, and load on the next try", async ({ page }) => {
  await page.route("**/rest_bg.wasm", (route) => route.abort());
  const planner = await new Planner(page).open();
  await planner.button("Export").click();
  await expect(page.getByRole("status").filter({ hasText: "could not be loaded" })).toBeVisible();
  await page.unrouteAll();
  await planner.button("Try again").click();
  await expect(planner.dialog).toContainText("Proposal");
});

test("the example's figures are computed where the built ones are missing", async ({ page }) => {
  await page.route("**/example.json", (route) => route.fulfill({ status: 404, body: "Not found" }));
  const planner = await new Planner(page).open();
  await expect(planner.figure("gpus")).toHaveText("512");
});
