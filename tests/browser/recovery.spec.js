import { Planner, expect, test } from "./support/planner.js";

/** The next element that the page draws fails, which its view code treats as impossible. */
async function crash(planner) {
  await planner.page.evaluate(() => {
    const { createElement } = Document.prototype;
    Document.prototype.createElement = () => {
      Document.prototype.createElement = createElement;
      throw new Error("no more elements");
    };
  });
  await planner.button("Export").click();
  await expect(planner.page.getByRole("alertdialog")).toContainText("panicked");
  planner.faults.length = 0;
}

test("after a panic the design can be downloaded, and a reload brings it back", async ({ planner, page }) => {
  await planner.setServers(16);
  await planner.settled();
  await crash(planner);
  const file = await planner.download(() => page.getByRole("button", { name: /^Download .*json/ }).click());
  expect(JSON.parse(file.text).options[0].groups[0].count).toBe(16);
  await planner.button("Reload").click();
  await expect(page.getByRole("alertdialog")).toHaveCount(0);
  await expect(planner.figure("gpus")).toHaveText("128");

  await planner.settled();
  await crash(planner);
  await planner.button("Reload with the example").click();
  await expect(planner.figure("gpus")).toHaveText("512");
  await planner.button("Open").click();
  await expect(planner.dialog).toContainText("16 × DGX H100");
});

test("a worker that dies is reported, and starts again", async ({ planner, page }) => {
  for (const worker of page.workers()) {
    await worker.evaluate(() => void setTimeout(() => reportError(new Error("out of memory"))));
  }
  await expect(page.getByRole("alert")).toContainText("The calculation stopped");
  await planner.button("Try again").click();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await planner.setServers(16);
  planner.faults.length = 0;
});

test("a worker that cannot be loaded still lets the design out", async ({ page }) => {
  const planner = new Planner(page);
  await page.route("**/worker.js", (route) => route.abort());
  await page.goto("./?example=h100-weka");
  await expect(page.getByRole("alert")).toContainText("The calculation stopped");
  expect(JSON.parse((await planner.exported("Design file")).text).name).toBe("512 H100 with WEKA");
  await page.unrouteAll();
  await planner.button("Try again").click();
  await expect(planner.figure("gpus")).toHaveText("512");
});

test("a browser with no WebAssembly gets a message", async ({ page }) => {
  await page.addInitScript(() => delete globalThis.WebAssembly);
  await page.goto("./");
  await expect(page.getByRole("alert")).toContainText("needs WebAssembly");
});

for (const file of ["app_bg.wasm", "app.js"]) {
  test(`a failed load of ${file} gets a message`, async ({ page }) => {
    await page.route(`**/${file}`, (route) => route.fulfill({ status: 404, body: "Not found" }));
    await page.goto("./");
    await expect(page.getByRole("alert")).toContainText("could not be loaded");
  });
}
