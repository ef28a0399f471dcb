import { RAIL_LEAF, expect, test } from "./support/planner.js";

/** Opens the Traffic view, and gives short ways to drive it. */
async function trafficView(planner) {
  await planner.button("Traffic").click();
  const region = (name) => planner.page.getByRole("region", { name, exact: true });
  const settings = planner.page.getByRole("complementary", { name: "Scenario" });
  const field = (name, scope = settings) => scope.locator(`[name="${name}"]`);
  return {
    region,
    field,
    time: (name) => region(name).locator(".time"),
    choose: (name, choice, scope) => field(name, scope).selectOption(choice),
    async type(name, text, scope) {
      await field(name, scope).fill(text);
      await field(name, scope).press("Enter");
    },
  };
}

test("the slider shows the links emptying as each job ends", async ({ planner }) => {
  const view = await trafficView(planner);
  const map = view.region("Link load");
  const tags = map.locator(".tag");
  // NVLink passes on 77% of 450 GB/s. Eight ports carry 50 GB/s each, less 2% of headers and a ring's 2.3%.
  await expect(tags.last()).toHaveText("90%");
  await map.getByRole("slider", { name: "Time" }).press("End");
  await expect(tags).toHaveCount(0);
  await expect(map.getByRole("img", { name: /at 0 to 10%/ })).toBeVisible();
});

test("an incast has its bottleneck, a trace and a close-up", async ({ planner }) => {
  const view = await trafficView(planner);
  await view.choose("Start from", "Incast");
  // 32 GB into one port at 50 GB/s × 4096 ÷ 4178.
  await expect(view.time("Incast")).toHaveText("653 ms");
  await expect(view.region("Incast")).toContainText("32 flows share one");
  await expect(view.region("Trace").locator(".binding")).toContainText("to gpu-servers-001");
  await expect(view.region("Congested port")).toContainText("Peak queue depth");
  await expect(view.region("Congested port").locator("canvas")).toHaveCount(4);
});

test("a lost spine slows a sprayed permutation, and the link carries the scenario", async ({ planner }) => {
  const view = await trafficView(planner);
  await view.choose("Start from", "All-to-all");
  await expect(view.region("All-to-all")).toContainText("runs as direct sends");
  await expect(view.region("Training step")).toContainText("GPUs idle");

  // Each rail of the example is one leaf, so its all-to-all never reaches the spines.
  await view.choose("Start from", "Permutation");
  await view.choose("Routing", "Packet spray");
  await planner.settled();
  const healthy = await view.time("Permutation").innerText();
  await planner.button("Add a failure").click();
  await planner.button("Add a failure").click();
  await planner.settled();
  const broken = await view.time("Permutation").innerText();
  expect(parseFloat(broken)).toBeGreaterThan(parseFloat(healthy));

  const link = await planner.shareLink();
  await planner.button("Remove failure 1").click();
  await planner.page.goto("about:blank");
  await planner.open(link);
  await planner.button("Traffic").click();
  await expect(view.time("Permutation")).toHaveText(broken);
});

test("typed flows run, and a wrong one is named and kept", async ({ planner }) => {
  const view = await trafficView(planner);
  await view.choose("Start from", "Custom flows");
  await view.type("Flows", "0 > 16: 49 GB; 8 > 16: 49 GB");
  await expect(view.time("Listed flows")).toHaveText("2 s");
  await view.type("Flows", "0 > 16");
  await expect(view.region("Traffic 1").getByRole("alert")).toContainText("write two ports and a size");
  await expect(view.field("Flows")).toHaveValue("0 > 16");
  await view.type("Flows", "0 > 9999: 1 GB");
  await expect(planner.page.locator(".cannot-run")).toContainText("9999");
});

test("a long run shows its progress, and can be cancelled", async ({ planner }) => {
  await planner.card("GPU servers").click();
  await planner.type("Count", "2048");
  await expect(planner.card("Compute core")).toBeVisible();
  const view = await trafficView(planner);
  await view.choose("Flow control", "PFC only");
  await view.choose("Start from", "Permutation");
  await expect(planner.page.getByRole("progressbar", { name: "Modelling" })).toBeVisible();
  await planner.button("Cancel").click();
  await expect(planner.button("Run it again")).toBeVisible();
  await view.choose("Flow control", "Ideal");
  await planner.settled();
  await expect(view.time("Permutation")).toHaveText(/ms$/);
});

test("a switch with the wrong MTU has a finding, and its fix restores the sheet", async ({ planner }) => {
  await planner.card(RAIL_LEAF).click();
  await planner.inspector.getByText("More settings").click();
  await planner.type("MTU", "1500");
  const finding = planner.finding("its MTU of 1,500 drops the hosts' packets");
  await planner.button("Use the advised setting", finding).click();
  const view = await trafficView(planner);
  await expect(view.region("RoCE settings").getByRole("row", { name: RAIL_LEAF })).toContainText(
    /4,200.*26, CNP 48.*est\. \d+ kB at 800G.*55% to 90% full, 100%/,
  );
});
