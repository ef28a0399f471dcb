import {
  COMPUTE_SPINE, Planner, RAIL_LEAF, SERVER_LEAF, STORAGE_LEAF, STORAGE_SPINE, expect, test,
} from "./support/planner.js";

// Compute: a QFX5240's 64 cages split 32 + 32, and 32 cages as 2 × 400G hold one rail of 64 servers.
// So 8 leaves; 8 × 32 uplinks of 800G fill 256 ÷ 64 = 4 spines.
// Storage: 128 server ports ÷ 32 a CX664D-N make 4 leaves, with 16 uplinks each at 2:1. The 16 node
// ports are dual-homed on 2 leaves at 1:1. The spines need 64 ÷ 2 + 16 = 48 cages, so 2.
// Checkpoint: 405e9 × 14 bytes ÷ (8 × 32 GB/s) = 22.1 s.
async function expectTheDesign(planner) {
  await planner.expectCounts({
    "GPU servers": 64, Storage: 8, [RAIL_LEAF]: 8, [COMPUTE_SPINE]: 4, [SERVER_LEAF]: 4, [STORAGE_LEAF]: 2, [STORAGE_SPINE]: 2,
  });
  await expect(planner.wire("GPU servers", RAIL_LEAF)).toHaveText("512 × 400G · 204.8 Tb/s");
  await expect(planner.wire(RAIL_LEAF, COMPUTE_SPINE)).toHaveText("1:1256 × 800G · 204.8 Tb/s");
  await expect(planner.wire("GPU servers", SERVER_LEAF)).toHaveText("128 × 200G · 25.6 Tb/s");
  await expect(planner.wire(SERVER_LEAF, STORAGE_SPINE)).toHaveText("2:164 × 200G · 12.8 Tb/s");
  await expect(planner.wire("Storage", STORAGE_LEAF)).toHaveText("16 × 400G · 6.4 Tb/s");
  await expect(planner.wire(STORAGE_LEAF, STORAGE_SPINE)).toHaveText("1:116 × 400G · 6.4 Tb/s");
  for (const [key, value] of Object.entries({ gpus: "512", compute: "1:1", storage: "2:1", checkpoint: "22.1 s" })) {
    await expect(planner.figure(key)).toHaveText(value);
  }
  await expect(planner.page.locator('[data-limits="checkpoint"] b')).toHaveText("256 GB/s write");
}

test("an architect drags a cluster together, pins its spines, undoes that and shares it", async ({ planner, browser }) => {
  await planner.startEmpty();
  await planner.drop("dgx-h100", 240, 320);
  await planner.type("Count", "64");
  await planner.drop("wekapod-nitro", 620, 320);
  await planner.type("Count", "8");

  await planner.drop("qfx5240-64od", 240, 196);
  await planner.accept("Compute leaves for GPU servers");
  await planner.drop("qfx5240-64od", 240, 76);
  await planner.accept("Spines for Compute fabric");

  await planner.drop("cx664d-n", 240, 444);
  await planner.accept("Storage leaves for GPU servers, at 200G in place of 400G");
  await planner.drop("cx732q-n", 620, 444);
  await planner.accept("Storage leaves for Storage");
  await planner.drop("cx732q-n", 430, 560);
  await planner.accept("Spines for Storage fabric");
  await planner.selectFabric("Storage fabric");
  await planner.type("Oversubscription target", "2:1");
  await expectTheDesign(planner);

  // Two spines have 128 ports for 8 leaves: 16 uplinks each, where 32 make 1:1.
  await planner.card(COMPUTE_SPINE).click();
  await planner.type("Count", "2");
  await expect(planner.figure("compute")).toHaveText("2:1");
  await expect(planner.page.locator('[data-figure="compute"] .was')).toHaveText("was 1:1");
  await expect(planner.wire(RAIL_LEAF, COMPUTE_SPINE)).toContainText("128 × 800G");
  await planner.button("Undo").click();
  await expectTheDesign(planner);

  await planner.button("BOM").click();
  for (const [part, quantity] of Object.entries({ "dgx-h100": "64", "wekapod-nitro": "8", "qfx5240-64od": "12", "cx664d-n": "4", "cx732q-n": "4" })) {
    await expect(planner.page.locator(`[data-part="${part}"] .quantity`)).toHaveText(quantity);
  }

  const link = await planner.shareLink();
  expect(link.length).toBeLessThan(2000);
  const profile = await browser.newContext();
  const colleague = await new Planner(await profile.newPage()).open(link);
  await expect(colleague.page.getByText("Opened from a link")).toBeVisible();
  await expect(colleague.page.getByLabel("Design name")).toHaveValue("Untitled");
  await expectTheDesign(colleague);
  await profile.close();
});

test("a pinned count that does not fit is an error, and its fix clears it", async ({ planner }) => {
  await planner.card(SERVER_LEAF).click();
  await planner.type("Count", "2");
  await expect(planner.figure("storage")).toHaveText("Incomplete");
  await expect(planner.figure("checkpoint")).toHaveText("Incomplete");
  await planner.button("Size automatically", planner.finding("no room for 64 host links")).click();
  await expectTheDesign(planner);
});

test("a card opens to each device and its links", async ({ planner }) => {
  await planner.card(RAIL_LEAF).dblclick();
  await expect(planner.dialog.locator(".entry")).toHaveCount(8);
  await planner.dialog.locator(".entry", { hasText: "compute-rail-leaf-003" }).click();
  await expect(planner.dialog.locator("caption")).toHaveText("Links of compute-rail-leaf-003");
  const rows = planner.dialog.locator("tbody tr");
  await expect(rows).toHaveCount(64 + 32);
  // The third rail is GPU 2: the first link of each server's second twin-port cage.
  await expect(rows.nth(1).locator("td")).toHaveText(["1/2", "5–8", "400G", "gpu-servers-002", "compute 2/1 (GPU 2)", "link cable"]);
});

test.describe("on a dense screen", () => {
  test.use({ deviceScaleFactor: 2 });

  test("the Traffic view names each bottleneck and draws its charts in device pixels", async ({ planner }) => {
    await planner.button("Traffic").click();
    await planner.settled();
    const checkpoint = planner.page.getByRole("region", { name: "Checkpoint write" });
    await expect(checkpoint).toContainText("The 8 storage nodes write 256 GB/s in total.");
    // A ring carries 2 × 511 ÷ 512 × 16 GB at 77% of NVLink's 450 GB/s, and its hops add 9.2 ms.
    await expect(planner.page.getByRole("region", { name: "All-reduce" }).locator(".time")).toHaveText("101 ms");
    for (const chart of await checkpoint.locator("canvas").all()) {
      const measure = () => chart.evaluate((canvas) => {
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return { scale: canvas.width / canvas.clientWidth, isDrawn: data.filter((byte) => byte > 0).length > 10_000 };
      });
      await expect.poll(measure).toEqual({ scale: 2, isDrawn: true });
    }
  });
});

test("a missed checkpoint target is a finding whose fix adds storage nodes", async ({ planner }) => {
  await planner.card("Storage").click();
  await planner.type("Count", "8");
  await planner.canvas.press("Escape");
  await planner.type("Checkpoint target", "15 s");
  // 5.67 TB ÷ 15 s ÷ 32 GB/s = 11.8 nodes.
  await planner.button("Use 12 nodes").click();
  await expect(planner.figure("checkpoint")).toHaveText("14.8 s");
});

test("terms are explained where they appear, and under Help", async ({ planner, page }) => {
  await planner.selectFabric("Compute fabric");
  await expect(planner.inspector.locator("dt", { hasText: "Bisection" })).toHaveAttribute("title", /one half of the hosts/);
  await page.keyboard.press("?");
  await expect(planner.dialog.locator('dt:text-is("Rail") + dd')).toContainText("The same GPU position");
});
