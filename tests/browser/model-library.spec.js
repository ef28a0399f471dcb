import { Planner, RAIL_LEAF, expect, test } from "./support/planner.js";

const NAME = "<b>Falcon</b> 64";
const paletteItem = (planner) => planner.page.locator(".palette .item", { hasText: NAME });

/** Customises the example's rail leaves, and keeps that model in the library. */
async function keepOwnSwitch(planner) {
  await planner.card(RAIL_LEAF).click();
  await planner.button("Customise the model").click();
  await planner.field("Name").fill(NAME);
  await planner.field("Name").press("Enter");
  await planner.button("Keep in my library").click();
  await expect(planner.button("In my library")).toBeDisabled();
}

test("a kept model is in another design's palette, and is added in one undo step", async ({ planner, page }) => {
  await keepOwnSwitch(planner);
  await planner.startEmpty();
  await page.reload();

  await paletteItem(planner).click();
  await page.keyboard.press("Escape");
  await expect(page.locator(".card", { hasText: NAME })).toHaveCount(1);
  expect(JSON.parse((await planner.exported("Design file")).text).models).toHaveLength(1);

  await page.keyboard.press("Escape");
  await planner.button("Undo").click();
  await expect(page.locator(".card")).toHaveCount(0);
  await planner.button("My library").click();
  await expect(planner.button("Use in this design")).toBeVisible();
});

test("a colleague imports the file of models, and can undo a removal", async ({ planner, page, browser }) => {
  await keepOwnSwitch(planner);
  await planner.button("My library").click();
  const downloading = page.waitForEvent("download");
  await planner.button("Export models").click();
  const file = await (await downloading).path();

  const colleague = new Planner(await browser.newPage());
  await colleague.page.goto(page.url());
  await colleague.button("My library").click();
  const chooser = colleague.dialog.getByLabel("File of models");
  await chooser.setInputFiles({ name: "design.json", mimeType: "application/json", buffer: Buffer.from("{}") });
  await expect(colleague.dialog.getByRole("alert")).toContainText("not a file of models");

  await chooser.setInputFiles(file);
  const rows = colleague.dialog.getByRole("list", { name: "Saved models" }).getByRole("listitem");
  await expect(rows).toContainText([NAME]);

  await colleague.button("Remove").click();
  await expect(rows).toHaveCount(0);
  await colleague.dialog.getByRole("button", { name: "Undo" }).click();
  await expect(paletteItem(colleague)).toHaveCount(1);
  await colleague.page.close();
});
