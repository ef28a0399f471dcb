// The example's compute fabric has 64 servers under 8 leaves. Each leaf has 8 links to each of 4 spines.

import AxeBuilder from "@axe-core/playwright";

import { centre, expect, test } from "./support/planner.js";

const leaf = (number) => `compute-rail-leaf-00${number}`;
const spine = (number) => `compute-spine-00${number}`;

/** Goes to the Topology view, and returns its parts. */
async function openTopology(planner) {
  await planner.button("Topology").click();
  const drawing = planner.page.getByRole("group", { name: "Topology drawing" });
  await expect(planner.button(leaf(1), drawing)).toBeVisible();

  return {
    drawing,
    box: (name) => planner.button(name, drawing),
    heading: planner.inspector.getByRole("heading", { level: 2 }).first(),
    failures: planner.inspector.getByRole("region", { name: "Failures" }),
    /** The number of lines that are lit. Each begins with a move. */
    litLines: () => drawing.locator(".strokes.lit path").evaluateAll((paths) => paths.map((path) => path.getAttribute("d")).join("").split("M").length - 1),
  };
}

async function expectNothingSerious(page) {
  const axe = new AxeBuilder({ page }).include(".topology").options({ resultTypes: ["violations"] }).setLegacyMode();
  const { violations } = await axe.analyze();
  const serious = violations.filter((violation) => ["serious", "critical"].includes(violation.impact));
  expect(serious.flatMap((violation) => violation.nodes.map((node) => `${violation.id}: ${node.html}`))).toEqual([]);
}

test("the mouse selects, traces, fails and repairs, and zooms in to the ports", async ({ planner, page }) => {
  const { drawing, box, heading, failures, litLines } = await openTopology(planner);

  await drawing.getByRole("button", { name: /findings? about Compute fabric/ }).click();
  await expect(planner.button("Pair the network racks", page.getByRole("region", { name: "Pinned findings" }))).toBeVisible();

  await box(spine(1)).click();
  await expect(heading).toHaveText(spine(1));
  await expect(planner.fact("Downlinks")).toHaveText("64 × 800G");
  await expect(planner.fact("Free ports")).toHaveText("0 of 64");
  expect(await litLines()).toBe(8);

  await planner.button("Fail it").click();
  await expect(box(`${spine(1)}, failed`)).toBeVisible();
  await expect(planner.button("Load")).toHaveAttribute("aria-pressed", "true");
  await expect(failures.getByRole("status")).toContainText("→");
  await expect(planner.fact("Peak link load")).toHaveText("0%");
  await expectNothingSerious(page);

  await drawing.click({ position: { x: 3, y: 3 } });
  await box(leaf(1)).click();
  await box(leaf(2)).click();
  await expect(planner.fact("Shortest paths")).toHaveText(String(3 * 8 * 8));
  expect(await litLines()).toBe(2 * 3);
  await planner.button("Undo").click();
  await expect(planner.fact("Shortest paths")).toHaveText(String(4 * 8 * 8));

  // A line runs from the top of its leaf to the bottom of its spine.
  const [lower, upper] = [await box(leaf(1)).boundingBox(), await box(spine(1)).boundingBox()];
  await page.mouse.click((lower.x + lower.width / 2 + upper.x + upper.width / 2) / 2, (lower.y + upper.y + upper.height) / 2);
  await expect(heading).toHaveText("8 links");
  await planner.button("Fail one link").click();
  await expect(planner.fact("Failed links")).toHaveText("1 of 8");
  await planner.button("Repair").click();
  await expect(failures).toBeHidden();

  // A drag that starts on a switch pans, and does not select it.
  const start = await centre(box(leaf(4)));
  await planner.drag(start, { x: start.x + 40, y: start.y + 20 });
  expect((await centre(box(leaf(4)))).x).toBeCloseTo(start.x + 40, 0);
  await expect(heading).toHaveText("8 links");

  for (let notch = 0; notch < 8; notch++) await page.mouse.wheel(0, -100);
  await expect(box(leaf(4)).locator(".ports")).toBeInViewport();
  await planner.button("Fit").click();
  await expect(drawing.locator(".ports")).toHaveCount(0);

  await box(leaf(4)).click();
  await planner.button("Cables", planner.inspector).click();
  await expect(page.getByRole("searchbox", { name: "Device" })).toHaveValue(leaf(4));
});

test.describe("in the dark", () => {
  test.use({ colorScheme: "dark" });

  test("the keyboard selects, traces, fails, opens and searches", async ({ planner, page }) => {
    const { drawing, box, heading, failures } = await openTopology(planner);
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };

    await planner.button("Tenant").focus();
    await press("Tab");
    await expect(box(spine(1))).toBeFocused();
    await press("ArrowDown", "Home", "Enter", "ArrowRight", "Enter");
    await expect(box(leaf(2))).toBeFocused();
    await expect(drawing.locator('.box[tabindex="0"]')).toHaveCount(1);
    await expect(heading).toHaveText("256 paths");

    await press("Escape", "Enter");
    await expect(heading).toHaveText(leaf(2));
    await press("x");
    await expect(box(`${leaf(2)}, failed`)).toBeFocused();
    await expect(planner.fact("Failed links")).toHaveText("96 of 96");
    await press("x");
    await expect(failures).toBeHidden();

    await press("l");
    await expect(heading).toHaveText(/^\d+ links?$/);
    await press("x");
    await expect(planner.fact("Failed links")).toHaveText(/^1 of/);

    // The last box of hosts is a stack. The first press selects it, and the second opens it.
    const boxCount = await drawing.locator(".box").count();
    await press("ArrowDown", "End", "Enter", "Enter");
    await expect.poll(() => drawing.locator(".box").count()).toBeGreaterThan(boxCount);
    await press("Backspace");
    await expect(drawing.locator(".box")).toHaveCount(boxCount);

    await press("/");
    await page.getByLabel("Find a device").fill("servers 047");
    await press("Enter");
    await expect(box("gpu-servers-047")).toBeFocused();
    await expect(planner.fact("Compute links")).toHaveText("8 × 400G");
    await expectNothingSerious(page);

    await page.getByLabel("Find a device").fill("storage spine");
    await press("Enter");
    await expect(planner.button("Storage fabric")).toHaveAttribute("aria-pressed", "true");
    await expect(heading).toHaveText("storage-spine-001");
  });
});
