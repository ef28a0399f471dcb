import { SERVER_LEAF, STORAGE_LEAF, expect, test } from "./support/planner.js";

/** Opens the Storage view, and gives short ways to drive it. */
async function storageView(planner) {
  await planner.button("Storage", planner.page.getByRole("navigation")).click();
  const view = planner.page.locator(".storage");
  const field = (name) => view.locator(`[name="${name}"]`);
  return {
    view,
    field,
    answer: view.getByRole("region", { name: "Answer" }),
    row: (key) => view.locator(`[data-row="${key}"]`),
    type: async (name, text) => {
      await field(name).fill(text);
      await field(name).press("Enter");
    },
  };
}

async function quantities(planner) {
  await planner.settled();
  await planner.button("BOM").click();
  const rows = await planner.page.locator("[data-part]").evaluateAll((all) =>
    all.map((row) => [row.dataset.part, Number(row.querySelector(".quantity").textContent.replaceAll(",", ""))]));
  return Object.fromEntries(rows);
}

test("a tighter checkpoint target adds nodes, then leaves and parts, and is met", async ({ planner }) => {
  const before = await quantities(planner);
  const { type, answer } = await storageView(planner);
  await type("Checkpoint target", "1 min");
  await expect(answer).toContainText("8 × WEKApod Nitro node");
  await expect(answer).toContainText("Sized by the minimum cluster.");

  // 5.67 TB ÷ 15 s ÷ 32 GB/s = 11.8 nodes, which the one pair of leaves still holds.
  await type("Checkpoint target", "15 s");
  await expect(answer).toContainText("12 × WEKApod Nitro node");
  await expect(answer).toContainText("Sized by write bandwidth.");
  await expect(answer).toContainText("6 leaves and 2 spines");
  await expect(planner.figure("checkpoint")).toHaveText("14.8 s");

  // 22.1 nodes. A pair of CX732Q-N holds 16, and the spines then need 32 + 46 cages.
  await type("Checkpoint target", "8 s");
  await expect(answer).toContainText("takes 7.7 s, within the target of 8 s");
  await expect(planner.figure("checkpoint")).toHaveText("7.7 s");
  await planner.button("Design").click();
  await planner.expectCounts({ Storage: 23, [STORAGE_LEAF]: 4, [SERVER_LEAF]: 4 });
  const after = await quantities(planner);
  expect([after["wekapod-nitro"], after["cx732q-n"]]).toEqual([23, 4 + 4]);
  const grown = Object.keys(after).filter((part) => after[part] > (before[part] ?? 0));
  expect(grown.length).toBeGreaterThan(3);

  // 512 processes of 1.6 GB/s need 6.94 s, so no storage meets 3.5 s. They fill 25.5 nodes.
  await storageView(planner);
  await type("Checkpoint target", "3.5 s");
  await expect(answer).toContainText("which misses the target");
  await expect(answer).toContainText("26 × WEKApod Nitro node");
  await expect(answer).toContainText("The training processes are the limit");
  await planner.button("Set the target to 7 s", answer).click();
  await expect(answer).toContainText("within the target of 7 s");
});

test("a preset shows its source, and every figure opens to its working", async ({ planner }) => {
  const { view, field, row, type, answer } = await storageView(planner);
  await field("Preset").selectOption("MLPerf 3D U-Net, H100");
  await expect(view.getByRole("link", { name: /MLPerf Storage/ })).toBeVisible();
  const read = row("read_bytes_per_second");
  await read.locator("summary").click();
  await expect(read.locator(".working")).toContainText("3.18 GB/s × 512 GPUs = 1.63 TB/s");

  await type("Cache hit ratio", "60");
  await type("Headroom", "30%");
  // The row stays open. 1,627 × 0.4 × 1.3 = 846 GB/s, over 71 a node.
  await expect(read.getByText("With 30% headroom")).toBeVisible();
  await expect(read.locator(".value")).toHaveText("846 GB/s");
  await expect(answer).toContainText("12 × WEKApod Nitro node");

  await type("p99 latency", "2");
  await expect(view.getByRole("alert")).toContainText("not a time with its unit");
  await field("Protocol").selectOption("NFS over TCP");
  await expect(row("needs_lossless").locator(".value")).toHaveText("Not needed");
  await expect(view.locator('[data-stage="Server software"]')).toContainText("1.02 TB/s");
});

test("a dropped fio run changes nothing until it is confirmed", async ({ planner, page }) => {
  const { view, answer, type } = await storageView(planner);
  await type("Checkpoint target", "30 s");
  const job = { jobname: "<b>fill</b>", groupid: 0, write: { bw_bytes: 80e9, iops: 80e3 } };
  const text = `note: starting\n${JSON.stringify({ "fio version": "fio-3.33", jobs: [job] }, null, 2)}`;
  const dataTransfer = await page.evaluateHandle((content) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([content], "run.json"));
    return transfer;
  }, text);
  await view.dispatchEvent("drop", { dataTransfer });
  await expect(planner.dialog.getByRole("row").last()).toContainText("<b>fill</b>write80 GB/s");
  await expect(planner.button("Use these figures")).toBeDisabled();
  await planner.dialog.locator('[name="Measured count"]').fill("8");
  await expect(planner.dialog).toContainText("Write rate of a node: 10 GB/s");
  await expect(planner.figure("checkpoint")).toHaveText("22.1 s");

  // 5.67 TB ÷ 30 s ÷ 10 GB/s = 18.9 nodes.
  await expect(planner.dialog.getByRole("status")).toContainText("goes from 8 to 19 nodes");
  await planner.button("Use these figures").click();
  await expect(answer).toContainText("19 × WEKApod Nitro node");
  await expect(planner.figure("checkpoint")).toHaveText("29.8 s");
  await planner.button("Remove the measurement").click();
  await expect(answer).toContainText("8 × WEKApod Nitro node");

  await planner.button("Import fio results…").click();
  await planner.dialog.getByLabel("fio results").setInputFiles({ name: "run.txt", mimeType: "text/plain", buffer: Buffer.from("3;fio-3.33;job") });
  await expect(planner.dialog.getByRole("alert")).toContainText("terse output");
});

test("the acceptance plan and its job files download", async ({ planner }) => {
  await storageView(planner);
  const jobs = await planner.download(() => planner.button("Download gate-50.fio").click());
  expect(jobs.name).toBe("gate-50.fio");
  expect(jobs.text).toContain("Gate at 50%: 32 servers");
  expect(jobs.text).toContain("numjobs=8");
  const plan = await planner.download(() => planner.button("Download the plan").click());
  expect(plan.text).toContain("| Write bandwidth | `write` | 256 GB/s | 205 GB/s or more | |");
});

test("a design with no storage still shows what the workload needs", async ({ planner }) => {
  await planner.startEmpty();
  const { answer, row } = await storageView(planner);
  await expect(answer).toContainText("no storage yet");
  await expect(row("checkpoint_bytes").locator(".value")).toHaveText("5.67 TB");
});
