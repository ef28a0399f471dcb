/**
 * Shows each tab in turn, and each question of What-if, and calls `look` with its name once it has settled.
 * @param {import("./planner.js").Planner} planner
 * @param {(name: string) => Promise<void>} look
 * @param {{ skip?: RegExp }} [options] The questions to leave out, since some take seconds.
 */
export async function forEachView(planner, look, { skip } = {}) {
  const { page } = planner;
  const show = async (button, name) => {
    await button.click();
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(resolve)));
    await planner.settled();
    await look(name);
  };

  for (const tab of await page.getByRole("navigation", { name: "Views" }).getByRole("button").all()) {
    const name = await tab.textContent();
    if (name !== "What-if") {
      await show(tab, name);
      continue;
    }

    await tab.click();
    for (const question of await page.getByRole("group", { name: "Questions" }).getByRole("button").all()) {
      const text = await question.textContent();
      if (!skip?.test(text)) await show(question, text);
    }
  }
}

/**
 * Limits the search to one vendor's switches, which makes it quick.
 * @param {import("./planner.js").Planner} planner
 */
export async function narrowTheSearch(planner) {
  await planner.button("What-if").click();
  await planner.button("What should we buy?").click();
  await planner.button("Only Juniper").click();
}
