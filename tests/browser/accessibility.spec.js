import AxeBuilder from "@axe-core/playwright";

import { RAIL_LEAF, expect, test } from "./support/planner.js";

/** The rules that depend on colours. The dark theme changes nothing else. */
const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

/** Lists the serious faults that axe-core finds, by the given rules or else by all. */
async function seriousFaults(page, rules) {
  // The page has no frames, so axe needs no second page to gather results in.
  const axe = new AxeBuilder({ page }).options({ resultTypes: ["violations"] }).setLegacyMode();
  if (rules) axe.withRules(rules);

  const { violations } = await axe.analyze();
  const serious = violations.filter((violation) => ["serious", "critical"].includes(violation.impact));
  return serious.flatMap((violation) => violation.nodes.map((node) => `${violation.id}: ${node.html}`));
}

test("axe-core finds nothing serious in any view, light or dark", async ({ planner, page }) => {
  test.slow();
  const steps = [
    () => planner.card(RAIL_LEAF).click(),
    () => planner.button("Job").click().then(() => page.getByText("Model constants").click()),
    () => planner.button("Storage", page.getByRole("navigation")).click(),
    () => planner.button("Traffic").click(),
    () => planner.button("What-if").click(),
    () => planner.firstServerToFail().click(),
    () => planner.button("What is the worst failure?").click(),
    () => planner.button("A or B?").click().then(() => planner.button("Compute at 2:1").click()),
    () => planner.button("What should we buy?").click(),
    () => planner.button("Racks").click(),
    () => planner.button("BOM").click(),
    () => planner.button("Cables").click(),
    () => planner.button("Present").click().then(() => planner.button("BOM").click()),
    () => planner.button("Stop presenting").click().then(() => planner.button("Open").click()).then(() => planner.button("Versions").click()),
    () => planner.button("Close").click().then(() => planner.button("New").click()),
    () => planner.button("Close").click().then(() => planner.button("Export").click()),
  ];

  for (const step of steps) {
    await step();
    await planner.settled();

    await page.emulateMedia({ colorScheme: "light" });
    expect(await seriousFaults(page)).toEqual([]);

    await page.emulateMedia({ colorScheme: "dark" });
    expect(await seriousFaults(page, COLOUR_RULES)).toEqual([]);
  }
});
