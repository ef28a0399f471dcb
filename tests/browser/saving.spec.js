import { readFile } from "node:fs/promises";

import { fillDatabase, holdDatabase, readDatabase } from "./support/database.js";
import { Planner, expect, test } from "./support/planner.js";

const SAVED = "Saved in this browser";

test("every change is saved, and comes back after a reload", async ({ planner, page }) => {
  await planner.setServers(48);
  await expect(page.getByText("Saved in this browser")).toBeVisible();
  await page.reload();
  await expect(planner.figure("gpus")).toHaveText("384");
});

test("an edit is not called saved while the database is busy, and outlives a reload or a closed tab", async ({ planner, page, context }) => {
  await holdDatabase(page);
  await planner.setServers(16);
  await expect(planner.status).toHaveText("Saving…");
  await page.reload();
  await expect(planner.figure("gpus")).toHaveText("128");
  await expect(planner.status).toHaveText(SAVED);

  await holdDatabase(page);
  await planner.setServers(24);
  await page.close();
  const next = await new Planner(await context.newPage()).open();
  await expect(next.figure("gpus")).toHaveText("192");
  await next.button("Open").click();
  await expect(next.dialog.locator(".library > li")).toHaveCount(1);
});

test("the first release's designs move out of local storage, and open with their versions", async ({ planner, page }) => {
  const released = JSON.parse(await readFile(new URL("../../editor/tests/frozen/v1.storage.json", import.meta.url), "utf8"));
  await page.evaluate((entries) => {
    localStorage.clear();
    Object.assign(localStorage, entries);
  }, released);
  await planner.open();
  await expect(page.getByLabel("Design name")).toHaveValue("Second draft");

  delete released["closplan.prices"];
  expect(await readDatabase(page)).toEqual(released);
  expect(await page.evaluate(() => Object.keys(localStorage).filter((key) => /design|versions/.test(key)))).toEqual([]);

  await planner.open();
  await planner.button("BOM").click();
  await expect(page.locator('[name="Currency"]')).toHaveValue("EUR 0.9");
  await planner.button("Open").click();
  await planner.button("Versions").click();
  await planner.dialog.getByRole("list", { name: "Earlier versions" }).getByRole("button").click();
  await expect(page.getByLabel("Design name")).toHaveValue("First draft");
});

for (const isGranted of [true, false]) {
  test(`persistent storage is asked for at the first edit, and ${isGranted ? "granted" : "the user is told of a refusal"}`, async ({ planner, page }) => {
    const asked = await page.evaluateHandle((answer) => {
      const asked = [];
      navigator.storage.persist = async () => asked.push(true) && answer;
      return asked;
    }, isGranted);
    await planner.setServers(16);
    await planner.setServers(24);
    await expect(planner.status).toHaveText(SAVED);
    expect(await asked.jsonValue()).toHaveLength(1);

    await expect(planner.button("Back up")).toBeVisible({ visible: !isGranted });
    await planner.button(isGranted ? "Open" : "Back up").click();
    await expect(planner.dialog).toContainText(isGranted ? "Clearing the browser's data" : "seven days without a visit");
  });
}

test("a link that was only opened is listed afterwards, once", async ({ planner, context }) => {
  const link = await planner.shareLink();
  for (let visits = 0; visits < 2; visits++) {
    const reader = await new Planner(await context.newPage()).open(link);
    await expect(reader.status).toHaveText("Opened from a link");
    await reader.page.close();
  }
  await planner.open();
  await planner.button("Open").click();
  await expect(planner.dialog.locator(".library > li")).toHaveText([/512 H100 with WEKA/]);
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

test("a second tab follows the first, and Undo leads back to what it showed", async ({ planner, context }) => {
  await planner.setServers(16);
  const other = await new Planner(await context.newPage()).open();
  await other.setServers(24);
  await expect(planner.figure("gpus")).toHaveText("192");
  await expect(planner.page.getByText("Updated with a change from another tab.")).toBeVisible();

  await planner.button("Undo").click();
  await expect(other.figure("gpus")).toHaveText("128");
  await other.button("Open").click();
  await expect(other.dialog.locator(".library > li")).toHaveCount(1);
});

test("two tabs that change one design at once keep both versions", async ({ planner, page, context }) => {
  await planner.setServers(16);
  await expect(planner.status).toHaveText(SAVED);
  const other = await new Planner(await context.newPage()).open();
  const release = await holdDatabase(page);
  await other.setServers(24);
  await planner.setServers(32);
  await release();

  await expect(page.getByRole("alert")).toContainText("both versions are kept");
  await expect(planner.status).toHaveText(SAVED);
  await other.page.reload();
  await expect(other.figure("gpus")).toHaveText("192");
  await page.reload();
  await expect(planner.figure("gpus")).toHaveText("256");
});

/** Fills the real quota of local storage, so that not one more character fits. */
function fillLocalStorage() {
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

test("with local storage full, designs are saved and prices say that they are not", async ({ planner, page }) => {
  await page.evaluate(fillLocalStorage);
  await planner.setServers(16);
  await expect(planner.status).toHaveText(SAVED);

  await planner.button("BOM").click();
  await page.locator('[name="Switch discount"]').fill("10%");
  await page.keyboard.press("Enter");
  await expect(planner.status).toHaveText("Not saved");
  await page.evaluate(() => localStorage.removeItem("filler"));
  await planner.button("Try again").click();
  await expect(planner.status).toHaveText(SAVED);

  await planner.open();
  await expect(planner.figure("gpus")).toHaveText("128");
  await planner.button("BOM").click();
  await expect(page.locator('[name="Switch discount"]')).toHaveValue("10%");
});

test("a price import is undone and redone, and leaves the edit before it alone", async ({ planner, page }) => {
  await planner.setServers(16);
  await planner.button("BOM").click();
  await planner.button("Import prices").click();
  const buffer = Buffer.from("part,price\nqfx5240-64od,7\n");
  await planner.dialog.getByLabel("Price list").setInputFiles({ name: "prices.csv", mimeType: "text/csv", buffer });
  await planner.button("Use 1 price").click();
  const price = page.getByRole("textbox", { name: /QFX5240-64OD/ });
  await expect(price).toHaveValue("7");

  await planner.button("Undo").click();
  await expect(price).toHaveValue("");
  await expect(planner.figure("gpus")).toHaveText("128");
  await planner.button("Redo").click();
  await expect(price).toHaveValue("7");

  await planner.button("Undo").click();
  await planner.open();
  await planner.button("BOM").click();
  await expect(price).toHaveValue("");
});

for (const way of ["Delete", "Remove deleted designs"]) {
  test(`with storage full, ${way} makes room for the open design`, async ({ planner, page }) => {
    await planner.rename("An old quote");
    await planner.button("Open").click();
    await planner.button("Duplicate").click();
    await planner.button("Delete", planner.saved("An old quote copy")).click();
    await planner.button("Close").click();
    await expect.poll(async () => Object.values(await readDatabase(page)).join()).toContain("is_deleted");
    await fillDatabase(page);
    await planner.startEmpty();

    await planner.button("Free up storage").click();
    await planner.dialog.getByRole("button", { name: new RegExp(`^${way}`) }).last().click();
    await expect(planner.status).toHaveText(SAVED);
    await expect(page.getByRole("alert")).toHaveCount(0);
    const names = Object.values(await readDatabase(page)).map((text) => JSON.parse(text).name);
    expect(names).toEqual([way === "Delete" ? "An old quote copy" : "An old quote", "Untitled"]);
  });
}

test("full storage is shown until it is resolved, with a download", async ({ planner, page }) => {
  const makeRoom = await fillDatabase(page);
  await planner.setServers(16);
  await expect(page.getByRole("alert")).toContainText("This design is not saved");

  const asked = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  await (await asked).dismiss();

  const file = await planner.download(() => planner.button("Download it").click());
  expect(JSON.parse(file.text).options[0].groups[0].count).toBe(16);
  await planner.button("Try again").click();
  await expect(page.getByRole("alert")).toContainText("This design is not saved");

  // The page tries again by itself.
  await makeRoom();
  await expect(page.getByRole("alert")).toHaveCount(0, { timeout: 30_000 });
  await page.reload();
  await expect(planner.figure("gpus")).toHaveText("128");
});

test("a link opened over unsaved work leaves that work within reach", async ({ planner, page }) => {
  const link = await planner.shareLink();
  await fillDatabase(page);
  await planner.setServers(16);
  await page.goto(link);
  await expect(planner.figure("gpus")).toHaveText("512");
  const left = page.getByRole("alert").filter({ hasText: "which you had open before, is not saved" });
  const file = await planner.download(() => planner.button("Download it", left).click());
  expect(JSON.parse(file.text).options[0].groups[0].count).toBe(16);
  await planner.button("Go back to it").click();
  await expect(planner.figure("gpus")).toHaveText("128");
  await expect(planner.status).toHaveText("Not saved");
});

test("with storage blocked the planner works, and says that nothing is saved", async ({ planner, page }) => {
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException("blocked", "SecurityError");
    };
    Object.defineProperties(window, { localStorage: { get }, sessionStorage: { get }, indexedDB: { get } });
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
