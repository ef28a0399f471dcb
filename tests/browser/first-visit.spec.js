import AxeBuilder from "@axe-core/playwright";

import { Planner, RAIL_LEAF, centre, expect, test } from "./support/planner.js";

/** Drops a file of some text on an element. */
async function dropFile(target, text) {
  const dataTransfer = await target.page().evaluateHandle((content) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([content], "design.json"));
    return transfer;
  }, text);
  await target.dispatchEvent("dragover", { dataTransfer });
  await expect(target.page().getByText("Drop a design")).toBeVisible();
  await target.dispatchEvent("drop", { dataTransfer });
}

/** Runs in the page: each visible piece of text in the Design view, with its size on the screen. */
function renderedText() {
  const zoom = new DOMMatrix(getComputedStyle(document.querySelector(".sheet")).transform).a;
  const walker = document.createTreeWalker(document.querySelector(".workspace"), NodeFilter.SHOW_TEXT);

  const pieces = [];
  while (walker.nextNode()) {
    const text = walker.currentNode.textContent.trim();
    const element = walker.currentNode.parentElement;
    if (text && element.checkVisibility({ opacityProperty: true })) {
      const scale = element.closest(".sheet") ? zoom : 1;
      pieces.push({ text, pixels: parseFloat(getComputedStyle(element).fontSize) * scale });
    }
  }
  return pieces;
}

test("a first visit is greeted once, and can take the tour by keyboard", async ({ page }) => {
  const planner = new Planner(page);
  const greeting = page.getByRole("region", { name: "Welcome" });
  const tour = page.getByRole("region", { name: "Tour" });
  const currentTab = page.getByRole("navigation").locator("[aria-current]");

  // A link that cannot be read leaves the example on show, and is still no first visit.
  await planner.open("./#broken");
  await expect(planner.figure("gpus")).toHaveText("1,024");
  await expect(greeting).toBeHidden();

  await page.goto("./");
  await planner.settled();
  await expect(planner.button("Plan your own cluster", greeting)).toBeVisible();
  await expect(planner.advice.getByRole("listitem")).toHaveCount(0);

  await planner.button("Take the tour").press("Enter");
  await expect(planner.button("Next", tour)).toBeFocused();
  const { violations } = await new AxeBuilder({ page }).include(".tour").include(".palette").setLegacyMode().analyze();
  expect(violations.filter(({ impact }) => ["serious", "critical"].includes(impact))).toEqual([]);

  for (const tab of ["Design", "Topology", "Job", "What-if", "BOM"]) {
    await page.keyboard.press("ArrowRight");
    await expect(currentTab).toHaveText(tab);
  }
  await page.keyboard.press("Enter");
  await expect(tour).toBeHidden();
  await expect(planner.canvas).toBeFocused();

  await page.reload();
  await expect(planner.figure("gpus")).toHaveText("1,024");
  await expect(greeting).toBeHidden();

  await planner.button("Help and keys").click();
  await planner.button("Take the tour").click();
  await expect(planner.button("Next", tour)).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(tour).toBeHidden();
  expect(planner.faults).toEqual([]);
});

test("the palette takes a dropped design, and a card that is dropped on another moves aside", async ({ planner, page }) => {
  const palette = page.getByRole("complementary", { name: "Hardware" });
  await planner.button("Go to Storage").click();
  await expect(palette.getByRole("heading", { name: "DDN" })).toBeInViewport();

  const { text } = await planner.download(() => page.keyboard.press("Control+s"));
  await dropFile(palette, JSON.stringify({ ...JSON.parse(text), name: "Dropped" }));
  await expect(page.getByLabel("Design name")).toHaveValue("Dropped");
  await planner.settled();

  const item = page.locator('[data-model="sn5600"]');
  await item.scrollIntoViewIfNeeded();
  await planner.drag(await centre(item), await centre(planner.card(RAIL_LEAF)));
  await planner.accept("Leave unwired");
  const [leaf, dropped] = [await planner.card(RAIL_LEAF).boundingBox(), await page.locator(".card.selected").boundingBox()];
  expect(Math.abs(leaf.x - dropped.x) > leaf.width || Math.abs(leaf.y - dropped.y) > leaf.height).toBe(true);

  await dropFile(planner.inspector, "not a design");
  await expect(planner.dialog.getByRole("alert")).toBeVisible();
});

test.describe("on a shared screen", () => {
  test.use({ viewport: { width: 1280, height: 720 } });

  test("five fabrics show their models, and no text is under 11 px at any zoom", async ({ page }) => {
    const planner = new Planner(page);
    await page.goto("./?example=juniper-lab");
    await planner.settled();
    await expect(page.locator(".region")).toHaveCount(5);

    for (const card of await page.locator(".card").all()) {
      await expect(card).toBeInViewport({ ratio: 0.999 });
      await expect(card.locator(".model")).toBeVisible();
    }

    await page.locator(".card").first().click();
    for (let step = 0; step < 6; step += 1) {
      const pieces = await page.evaluate(renderedText);
      expect(pieces.length).toBeGreaterThan(100);
      expect(pieces.filter(({ pixels }) => pixels < 10.99)).toEqual([]);
      await planner.button("Zoom out").click();
    }
  });
});
