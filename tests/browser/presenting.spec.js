import { RAIL_LEAF, centre, expect, test } from "./support/planner.js";
import { forEachView, narrowTheSearch } from "./support/views.js";

/** A price so high that every total, difference and cost per token that rests on it stands out too. */
const PRICE = "987,654,321";
const DISCOUNT = "37.77%";
const PRIVATE = /987,?654|37\.77|\$[\d.,]+[BT]\b|\$[\d,]{13,}|\$\d{3}[\d.,]*M|own price\b|[Cc]ost, your prices/;

async function enter(field, text) {
  await field.fill(text);
  await field.press("Enter");
}

async function enterPrices(planner) {
  await planner.button("BOM").click();
  await enter(planner.page.locator('[data-part="qfx5240-64od"] [name="Your price"]'), PRICE);
  await enter(planner.page.locator('[name="Switch discount"]'), DISCOUNT);
  await expect(planner.figure("cost")).toHaveText(PRIVATE);
}

/** Runs in the page. Notes any private figure that is anywhere in the document in a frame that presents. */
function watchFrames(pattern) {
  globalThis.watched = { frames: 0, leaks: [] };
  let hasChanged = true;
  new MutationObserver(() => (hasChanged = true)).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });

  const look = () => {
    if (hasChanged && document.querySelector(".app.presenting")) {
      hasChanged = false;
      const values = [...document.querySelectorAll("input, textarea")].map((input) => input.value);
      const leak = new RegExp(`.{0,60}(${pattern}).{0,20}`);
      const text = [document.body.innerHTML, ...values].join("\n");
      if (new RegExp(pattern).test(text)) globalThis.watched.leaks.push(leak.exec(text)[0]);
      globalThis.watched.frames += 1;
    }
    requestAnimationFrame(look);
  };
  look();
}

async function expectNoLeaks(page) {
  await expect.poll(() => page.evaluate(() => globalThis.watched.frames)).toBeGreaterThan(2);
  expect(await page.evaluate(() => [...new Set(globalThis.watched.leaks)])).toEqual([]);
}

test("no frame of any view holds a private price while presenting, and leaving brings them back", async ({ planner, page }) => {
  test.slow();
  const indicativeCost = await planner.figure("cost").textContent();
  await enterPrices(planner);
  await narrowTheSearch(planner);
  await planner.button("A or B?").click();
  await planner.button("Compute at 2:1").click();

  // An edit leaves the earlier cost beside the headline, and the comparison stays on screen between runs.
  await page.getByRole("combobox", { name: "Shown option" }).selectOption("Compute at 2:1");
  await page.getByRole("combobox", { name: "Shown option" }).selectOption("Option A");
  await planner.settled();
  await expect(page.getByRole("region", { name: "Verdict" })).toContainText(PRIVATE);
  const privateCost = await planner.figure("cost").textContent();

  await page.evaluate(watchFrames, PRIVATE.source);
  await planner.button("Present").dblclick();
  for (const key of ["Space", "Enter"]) await page.keyboard.press(key);
  await expect(page.getByRole("region", { name: "Verdict" })).toContainText("saves $");
  await expect(planner.figure("cost")).toHaveText(indicativeCost);
  await expect(page.locator('[data-figure="cost"]')).toContainText("indicative");

  await forEachView(planner, async (name) => {
    await expect(page.locator(":is(.field, .fix, .palette, .parts input):visible"), name).toHaveCount(0);
  });
  for (const command of ["Export", "Share link"]) {
    await planner.button(command).click();
    await expect(planner.dialog.getByRole("heading").first()).toHaveText(command);
    await expect(planner.dialog.getByLabel("Include my prices")).toHaveCount(0);
    await page.keyboard.press("Escape");
    await expect(planner.dialog).toHaveCount(0);
  }
  for (const key of ["Escape", "Escape", "p"]) await page.keyboard.press(key);
  await expect(page.getByText("You are still presenting")).toBeVisible();
  await expect(planner.figure("cost")).toHaveText(indicativeCost);
  await expectNoLeaks(page);

  await planner.button("Stop presenting").click();
  await expect(planner.figure("cost")).toHaveText(privateCost);
});

test("a presented design is locked, and keeps the prices that came with it out of sight through a reload", async ({ planner, page }) => {
  test.slow();
  await enterPrices(planner);
  await planner.button("Share link").click();
  await planner.dialog.getByLabel("Include my prices").check();
  const link = planner.dialog.getByLabel("Link", { exact: true });
  await expect(link).toHaveValue(/#v1\./, { timeout: 30_000 });
  await page.goto(await link.inputValue());
  await expect(planner.status).toHaveText("Opened from a link");
  const savedFile = async () => (await planner.download(() => page.keyboard.press("Control+s"))).text;
  const before = await savedFile();
  expect(before).toContain("987654321");

  await page.keyboard.press("p");
  await expect(planner.button("Stop presenting")).toBeVisible();
  await page.addInitScript(watchFrames, PRIVATE.source);
  await page.reload();
  await planner.settled();

  const leaf = await centre(planner.card(RAIL_LEAF));
  await planner.drag(leaf, { x: leaf.x + 90, y: leaf.y + 40 });
  for (const key of ["p", "ArrowLeft", "Delete", "Control+d", "t", "w", "Control+z", "Control+o"]) await page.keyboard.press(key);
  await expect(planner.dialog).toHaveCount(0);

  // A failure is shown, and is saved only if it is kept afterwards.
  await planner.button("What-if").click();
  await planner.firstServerToFail().click();
  await expect(page.locator('[data-reading="stranded_gpus"] .reading')).toHaveText(["0", "8"]);
  await expect(page.locator('[data-reading="storage_nodes_down"]')).toBeHidden();
  await page.getByRole("button", { name: /unchanged rows$/ }).click();
  await expect(page.locator('[data-reading="storage_nodes_down"]')).toBeVisible();
  await expectNoLeaks(page);

  await planner.button("Stop presenting").click();
  await expect(planner.figure("cost")).toHaveText(PRIVATE);
  await expect(planner.button("Undo")).toBeDisabled();
  expect(await savedFile()).toBe(before);

  await planner.button("Keep them").click();
  await expect(page.locator('[data-reading="stranded_gpus"] .reading')).toHaveText(["0", "8"]);
  await expect(planner.button("Keep them")).toHaveCount(0);
});
