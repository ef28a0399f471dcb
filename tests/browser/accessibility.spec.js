import AxeBuilder from "@axe-core/playwright";

import { RAIL_LEAF, expect, test } from "./support/planner.js";

for (const colorScheme of ["light", "dark"]) {
  test.describe(colorScheme, () => {
    test.use({ colorScheme });

    test("axe-core finds nothing serious in any view", async ({ planner, page }) => {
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

        // Every rule still runs. The page has no frames, so axe needs no second page to gather results in.
        const axe = new AxeBuilder({ page }).options({ resultTypes: ["violations"] }).setLegacyMode();
        const { violations } = await axe.analyze();
        const serious = violations.filter((violation) => ["serious", "critical"].includes(violation.impact));
        expect(serious.flatMap((violation) => violation.nodes.map((node) => `${violation.id}: ${node.html}`))).toEqual([]);
      }
    });
  });
}
