import { Planner, expect, test } from "./support/planner.js";

test("every change is saved, and comes back after a reload", async ({ planner, page }) => {
  await planner.setServers(48);
  await expect(page.getByText("Saved in this browser")).toBeVisible();
  await page.reload();
  await expect(planner.figure("gpus")).toHaveText("384");
});

test("a saved file opens to the same design", async ({ planner }) => {
  await planner.setServers(40);
  const file = await planner.exported("Design file");
  expect(file.name).toBe("320-h100-with-weka.closplan.json");
  await planner.startEmpty();
  // As Notepad saves "Unicode".
  await planner.openFile(Buffer.from(`\uFEFF${file.text.replaceAll("\n", "\r\n")}`, "utf16le"));
  await expect(planner.figure("gpus")).toHaveText("320");
});

test("the BOM downloads as CSV", async ({ planner }) => {
  await planner.button("BOM").click();
  await planner.button("Download").click();
  const file = await planner.download(() => planner.dialog.getByText("Bill of materials", { exact: true }).click());
  expect(file.text).toMatch(/^Switch,qfx5240-64od,"?Juniper QFX5240-64OD.*,12,12,0,/m);
});

test("a link opens beside the saved design, and never over it", async ({ planner, page }) => {
  const link = await planner.shareLink();
  await planner.setServers(16);
  await page.goto(link);
  await expect(planner.figure("gpus")).toHaveText("512");
  await planner.setServers(24);
  expect(page.url()).not.toContain("#");
  await planner.button("Open").click();
  await planner.dialog.locator(".entry").nth(1).click();
  await expect(planner.figure("gpus")).toHaveText("128");
});

test("two tabs that change one design keep both versions", async ({ planner, context }) => {
  await planner.setServers(16);
  const other = await new Planner(await context.newPage()).open();
  await other.setServers(24);
  await planner.setServers(32);
  await expect(planner.page.getByRole("alert")).toContainText("both versions are kept");
  await other.page.reload();
  await expect(other.figure("gpus")).toHaveText("192");
});

/** Fills the real quota, so that not one more character fits. */
function fillStorage() {
  for (let size = 1 << 22, index = 0; size >= 1; ) {
    try {
      localStorage.setItem("filler", (localStorage.getItem("filler") ?? "") + "x".repeat(size));
      index++;
    } catch {
      size >>= 1;
    }
    if (index > 100) throw new Error("The storage has no limit.");
  }
}

test("full storage is shown until it is resolved, with a download", async ({ planner, page }) => {
  await page.evaluate(fillStorage);
  await planner.setServers(16);
  await expect(page.getByRole("alert")).toContainText("This design is not saved");
  const file = await planner.download(() => planner.button("Download it").click());
  expect(JSON.parse(file.text).options[0].groups[0].count).toBe(16);
  await planner.button("Try again").click();
  await expect(page.getByRole("alert")).toContainText("This design is not saved");

  const asked = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  await (await asked).dismiss();

  await page.evaluate(() => localStorage.removeItem("filler"));
  await planner.button("Try again").click();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await page.reload();
  await expect(planner.figure("gpus")).toHaveText("128");
});

test("a link opened over unsaved work leaves that work within reach", async ({ planner, page }) => {
  const link = await planner.shareLink();
  await page.evaluate(fillStorage);
  await planner.setServers(16);
  await page.goto(link);
  await expect(planner.figure("gpus")).toHaveText("512");
  await expect(page.getByRole("alert")).toContainText("which you had open before, is not saved");
  const file = await planner.download(() => planner.button("Download it").click());
  expect(JSON.parse(file.text).options[0].groups[0].count).toBe(16);
  await planner.button("Go back to it").click();
  await expect(planner.figure("gpus")).toHaveText("128");
  await expect(page.getByRole("alert")).toContainText("This design is not saved");
});

test("with storage blocked the planner works, and says that nothing is saved", async ({ planner, page }) => {
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException("blocked", "SecurityError");
    };
    Object.defineProperties(window, { localStorage: { get }, sessionStorage: { get } });
  });
  await planner.open();
  await planner.setServers(16);
  await expect(page.getByRole("alert")).toContainText("This design is not saved");
  await planner.button("Open").click();
  await expect(planner.dialog).toContainText("This browser blocks storage");
});

test("opening the design that is open already shows its figures again", async ({ planner, page }) => {
  await page.goto(await planner.shareLink());
  await expect(page.getByText("Opened from a link")).toBeVisible();
  await expect(planner.figure("checkpoint")).toHaveText("22.1 s");
});
