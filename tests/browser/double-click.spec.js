import { centre, expect, test } from "./support/planner.js";

/** Two clicks on one spot, with time between them for the page to redraw, as a hand makes them. */
async function doubleClick(planner, locator) {
  await locator.hover();
  const { x, y } = await centre(locator);
  await planner.page.mouse.move(x, y);
  for (const clickCount of [1, 2]) {
    await planner.page.mouse.down({ clickCount });
    await planner.page.mouse.up({ clickCount });
    await planner.page.evaluate(() => new Promise(requestAnimationFrame));
    await planner.settled();
  }
}

/** One Undo takes back everything that has been done. */
async function expectOneStep(planner) {
  await planner.button("Undo").click();
  await expect(planner.button("Undo")).toBeDisabled();
}

async function buildWithAssumptions(planner) {
  await planner.button("New").click();
  await planner.button("Build the design").click();
  await planner.settled();
  const confirm = planner.button("Confirm", planner.advice);
  await expect(confirm.nth(2)).toBeAttached();
  return confirm;
}

test("a double click removes one design for good", async ({ planner }) => {
  await planner.rename("Quote");
  await planner.button("Open").click();
  for (let copies = 0; copies < 3; copies++) await planner.button("Duplicate", planner.saved("Quote")).click();
  for (let copies = 0; copies < 3; copies++) await planner.button("Delete", planner.dialog).first().click();
  await planner.dialog.getByText("Deleted designs (3)").click();
  await planner.button("Delete permanently").first().click();

  await doubleClick(planner, planner.button("Delete permanently").last());
  await expect(planner.dialog).toContainText("Deleted designs (1)");
});

test("a double click confirms one assumption", async ({ planner }) => {
  const confirm = await buildWithAssumptions(planner);
  const count = await confirm.count();
  await doubleClick(planner, confirm.first());
  await expect(confirm).toHaveCount(count - 1);
});

test("a held Enter key confirms one assumption", async ({ planner, page }) => {
  const confirm = await buildWithAssumptions(planner);
  const count = await confirm.count();
  await confirm.first().focus();
  for (let repeats = 0; repeats < 3; repeats++) await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await expect(confirm).toHaveCount(count - 1);
});

test("a double click applies one fix", async ({ planner }) => {
  await planner.setServers(24);
  await planner.settled();
  const fixes = planner.advice.locator(".fix");
  await expect(fixes.nth(1)).toBeAttached();
  await doubleClick(planner, fixes.first());

  await planner.button("Undo").click();
  await expect(planner.figure("gpus")).toHaveText("192");
  await expectOneStep(planner);
});

test("a double click makes one fork", async ({ planner, page }) => {
  await planner.button("What-if").click();
  await page.getByRole("button", { name: "A or B?" }).click();
  await doubleClick(planner, planner.button("A copy"));
  await expect(page.getByLabel("Shown option").locator("option")).toHaveCount(2);
});

test("a double click adds one card from the palette", async ({ planner, page }) => {
  await doubleClick(planner, page.locator("[data-model]").first());
  await expectOneStep(planner);
});

test("a double click leaves open the dialog that it opened", async ({ planner }) => {
  await doubleClick(planner, planner.button("Export"));
  await expect(planner.dialog).toBeVisible();
});

test("Undo counts every click", async ({ planner }) => {
  await planner.setServers(16);
  await planner.setServers(24);
  await doubleClick(planner, planner.button("Undo"));
  await expect(planner.figure("gpus")).toHaveText("512");
});
