import { writeFile } from "node:fs/promises";

import { COMPUTE_SPINE, RAIL_LEAF, SERVER_LEAF, expect, test } from "./support/planner.js";

test("a bad count gets a message, and the design stays as it was", async ({ planner }) => {
  await planner.card("GPU servers").click();
  const cases = {
    0: "must be more than zero",
    "-5": "must be more than zero",
    2.5: "not a whole number",
    lots: "“lots” is not a whole number",
    "99999999999999999999": "the limit is 262,144",
    "100,000": "at most 524,288",
  };
  for (const [text, message] of Object.entries(cases)) {
    await planner.type("Count", text);
    await expect(planner.inspector.getByRole("alert")).toContainText(message);
  }
  await planner.field("Count").press("Escape");
  await expect(planner.field("Count")).toHaveValue("64");
  await expect(planner.figure("gpus")).toHaveText("512");
  await expect(planner.button("Undo")).toBeDisabled();
});

test("a line between things that cannot link gets a message, and the design stays as it was", async ({ planner, page }) => {
  const cases = [
    ["GPU servers", "Storage", "are both hosts"],
    ["GPU servers", COMPUTE_SPINE, "Hosts attach to leaves"],
    [RAIL_LEAF, SERVER_LEAF, "are both leaves"],
  ];
  for (const [from, to, message] of cases) {
    await planner.connect(from, to);
    await expect(page.locator(".toast")).toContainText(message);
  }
  await expect(planner.button("Undo")).toBeDisabled();
});

test("a cut-off link says so, and leaves the open design alone", async ({ planner, page }) => {
  const link = await planner.shareLink();
  await planner.card("GPU servers").click();
  await planner.type("Count", "32");
  await page.goto(link.slice(0, -40));
  await expect(page.getByRole("alert")).toContainText("This link was cut off");
  await expect(planner.figure("gpus")).toHaveText("256");
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("This link was cut off");
  await expect(planner.figure("gpus")).toHaveText("256");
});

test("a file that is no design is refused with its cause", async ({ planner }, testInfo) => {
  await planner.openFile('{"format": "closplan", "version": 1, "name": "A", "opti');
  await expect(planner.dialog.getByRole("alert")).toContainText("is cut off");
  await planner.openFile('{"format": "closplan", "version": 99}');
  await expect(planner.dialog.getByRole("alert")).toContainText("newer Closplan");
  await planner.openFile("[".repeat(1_000_000));
  await expect(planner.dialog.getByRole("alert")).toContainText("nested more than 32 deep");

  // Playwright takes many seconds to hand over a buffer of this size, and none to name a file.
  const largeFile = testInfo.outputPath("large.json");
  await writeFile(largeFile, " ".repeat(33 << 20));
  await planner.dialog.getByLabel("Design file").setInputFiles(largeFile);
  await expect(planner.dialog.getByRole("alert")).toContainText("larger than 32 MiB");
  await expect(planner.figure("gpus")).toHaveText("512");
});

test("markup and formulas in names stay text, in every view and export", async ({ planner, page }) => {
  const name = '=1+1"><img src=x onerror=alert(1)>';
  const file = JSON.parse((await planner.exported("Design file")).text);
  const [design] = file.options;
  [file, design, ...design.groups, ...design.fabrics].forEach((named, index) => (named.name = name + index));
  await planner.openFile(JSON.stringify(file));
  await expect(page.locator(".card .name").filter({ hasText: `${name}2` })).toHaveCount(1);
  for (const view of await page.getByRole("navigation", { name: "Views" }).getByRole("button").all()) {
    await view.click();
    await planner.settled();
    await expect(page.locator("img")).toHaveCount(0);
  }
  for (const entry of ["Bill of materials", "Cable schedule"]) {
    expect((await planner.exported(entry)).text).not.toMatch(/(^|,)"?=/m);
  }
  await planner.button("Open").click();
  await expect(planner.saved(`${name}0`)).toBeVisible();
  await expect(page.locator("img")).toHaveCount(0);
});
