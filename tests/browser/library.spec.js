import { readDatabase, writeDatabase } from "./support/database.js";
import { Planner, expect, test } from "./support/planner.js";

/** The example's name follows its GPUs, and these tests give it 16 servers. */
const EXAMPLE = "128 H100 with WEKA";

/** The key and the text of the one saved design. */
async function storedDesign(planner) {
  await expect(planner.status).toHaveText("Saved in this browser");
  return Object.entries(await readDatabase(planner.page)).find(([key]) => key.startsWith("closplan.design."));
}

test("a saved design is renamed, duplicated, deleted and brought back", async ({ planner, page }) => {
  const act = (name, action) => planner.button(action, planner.saved(name)).click();
  await planner.setServers(16);
  await planner.button("Open").click();
  await act(EXAMPLE, "Rename");
  await planner.dialog.getByLabel("New name").fill("Quote");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Design name")).toHaveValue("Quote");

  await act("Quote", "Duplicate");
  await act("Quote", "Delete");
  await expect(planner.status).toHaveText("Deleted");
  await planner.button("Undo", planner.dialog).click();
  await expect(planner.status).toHaveText("Saved in this browser");

  await act("Quote copy", "Delete");
  await page.reload();
  await planner.button("Open").click();
  await expect(planner.saved("Quote copy")).toBeHidden();
  await planner.dialog.getByText("Deleted designs (1)").click();
  await act("Quote copy", "Restore");
  await planner.saved("Quote copy").locator(".entry").click();
  await expect(page.getByLabel("Design name")).toHaveValue("Quote copy");
  await expect(planner.figure("gpus")).toHaveText("128");
});

test("an earlier version opens beside the design", async ({ planner, page }) => {
  await planner.setServers(16);
  await page.reload();
  await planner.settled();
  await planner.setServers(24);
  await planner.button("Open").click();
  await planner.button("Versions").click();
  await planner.dialog.getByRole("list", { name: "Earlier versions" }).getByText("16 × DGX H100").click();
  await expect(planner.figure("gpus")).toHaveText("128");
  await planner.rename("From before");
  await planner.button("Open").click();
  await expect(planner.saved("192 H100 with WEKA")).toContainText("24 × DGX H100");
  await expect(planner.saved("From before")).toContainText("16 × DGX H100");
});

test("the whole library moves to another browser", async ({ planner, browser }) => {
  await planner.setServers(16);
  await planner.startEmpty();
  await planner.button("Open").click();
  const file = await planner.download(() => planner.button("Export all").click());

  const other = await new Planner(await browser.newPage()).open();
  await other.openFile(file.text);
  await expect(other.dialog).toContainText("Imported 2 designs.");
  await other.saved(EXAMPLE).locator(".entry").click();
  await expect(other.figure("gpus")).toHaveText("128");
  await other.page.close();
});

test("a damaged entry is shown until it is removed, and can be downloaded", async ({ planner, page }) => {
  await planner.setServers(16);
  await planner.setServers(24);
  const [key, text] = await storedDesign(planner);
  await writeDatabase(page, { [key]: text.slice(0, 300) });
  await planner.open();
  await expect(page.getByRole("alert")).toContainText("1 entry in this browser's storage cannot be read");
  await planner.button("Show", page.getByRole("alert")).click();
  expect((await planner.download(() => planner.button("Download", planner.dialog).click())).text).toHaveLength(300);
  await planner.button("Open the previous version").click();
  await expect(planner.figure("gpus")).toHaveText("128");
  await planner.button("Show", page.getByRole("alert")).click();
  await planner.button("Delete permanently").click();
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a newer version's design says so and is left untouched", async ({ planner, page }) => {
  await planner.setServers(16);
  const [key, text] = await storedDesign(planner);
  const newer = text.replace(/version\\":\d+/, 'version\\":99');
  await writeDatabase(page, { [key]: newer });
  await planner.open();
  await expect(page.getByRole("alert")).toContainText("saved by a newer Closplan");
  await planner.setServers(24);
  await expect(planner.status).toHaveText("Saved in this browser");
  expect((await readDatabase(page))[key]).toBe(newer);
});
