import { COMPUTE_SPINE, Planner, RAIL_LEAF, expect, test } from "./support/planner.js";

test("the wizard's 1,024 GPUs are edited by hand and grown into three tiers", async ({ planner, page }) => {
  await planner.wizard({ server: "dgx-b200", gpus: "1,024", switches: "nvidia-infiniband" });
  const roles = ["Compute", "Converged", "Management"];
  await expect(page.locator(".region b")).toHaveText(roles.map((role) => `${role} fabric`));
  await planner.selectFabric("Compute fabric");
  await planner.field("Layout").selectOption("Reference rules");
  // NVIDIA's DGX B200 SuperPOD table, for 4 scalable units.
  await planner.expectCounts({ "GPU servers": 128, [RAIL_LEAF]: 32, [COMPUTE_SPINE]: 16 });
  await planner.button("Confirm", planner.finding("Compute fabric has an oversubscription target of 1:1")).click();
  await expect(planner.finding("Compute fabric has an oversubscription target of 1:1")).toHaveCount(0);

  await planner.card(RAIL_LEAF).click();
  await planner.type("Oversubscription target", "2:1");
  await planner.expectCounts({ [COMPUTE_SPINE]: 8 });
  await planner.type("Oversubscription target", "");
  await planner.card(COMPUTE_SPINE).click();
  await expect(planner.inspector.locator(".working")).toContainText("1,024 links ÷ 64 ports need 16 spines");

  await planner.card("GPU servers").click();
  await expect(planner.inspector).toContainText("server 257 needs another tier");
  await planner.type("Count", "512");
  // The same table, for 16 units.
  await planner.expectCounts({ [RAIL_LEAF]: 128, [COMPUTE_SPINE]: 128, "Compute core": 64 });
  await expect(planner.wire(COMPUTE_SPINE, "Compute core")).toContainText("4,096 × 400G");
  await expect(planner.figure("compute")).toHaveText("1:1");
  await expect(planner.card("Compute core")).toBeInViewport({ ratio: 0.999 });
  await planner.expectNoErrors();
});

test("the wizard does not offer switches that cannot connect, and says why", async ({ planner }) => {
  await planner.button("New").click();
  const switches = planner.dialog.locator('[name="Switches"]');
  await switches.selectOption("nvidia-infiniband");
  await planner.dialog.locator('[name="Server"]').selectOption("hls-gaudi3");
  await expect(switches).toHaveValue("nvidia-ethernet");
  await expect(switches.locator('[value="nvidia-infiniband"]')).toBeDisabled();
  await expect(switches.locator('[value="nvidia-infiniband"]')).toContainText("does not connect");

  await planner.dialog.locator('[name="GPUs"]').fill("many");
  await planner.button("Build the design").click();
  await expect(planner.dialog.getByRole("alert")).toBeVisible();
});

test("a design from a template lists where it departs from it", async ({ planner }) => {
  await planner.card("GPU servers").click();
  await planner.type("Count", "72");
  await planner.button("Template changes 1").click();
  await expect(planner.finding("GPU servers: count is 72, where the template has 64.")).toBeVisible();
});

test("a template is offered its cheapest layout, which one click adopts", async ({ planner }) => {
  await planner.button("New").click();
  await planner.dialog.getByText("Spectrum-X compute and storage", { exact: true }).click();
  await planner.expectCounts({ [RAIL_LEAF]: 16 });
  await planner.settled();

  await planner.button("Use the cheapest layout", planner.finding("off the quote")).click();
  // 800 links ÷ 64 ports for hosts.
  await planner.expectCounts({ [RAIL_LEAF]: 13 });
  await expect(planner.finding("off the quote")).toHaveCount(0);
});

test("planning for growth reserves the spines now and the leaves for later", async ({ planner }) => {
  await planner.advice.getByRole("button", { name: /^Growth/ }).click();
  await planner.button("Plan for 128", planner.finding("server 65 adds 8 leaves and 4 spines")).click();
  await planner.expectCounts({ [RAIL_LEAF]: 8, [COMPUTE_SPINE]: 8 });
  await expect(planner.card(RAIL_LEAF)).toContainText("+8 later");
});

test("a fabric moves to another vendor in one action", async ({ planner }) => {
  await planner.selectFabric("Compute fabric");
  await planner.field("Switches").selectOption("NVIDIA Quantum InfiniBand");
  await expect(planner.card(COMPUTE_SPINE)).toContainText("QM9700");
  await planner.expectCounts({ [RAIL_LEAF]: 16, [COMPUTE_SPINE]: 8 });
  await planner.button("Undo").click();
  await planner.expectCounts({ [RAIL_LEAF]: 8, [COMPUTE_SPINE]: 4 });
});

test("a model of the user's own is edited, and travels with the link", async ({ planner, browser }) => {
  await planner.card("Storage").click();
  await planner.button("Customise the model").click();
  await planner.type("Name", "Faster node");
  await planner.type("Write rate", "40 GB/s");
  // 5.67 TB ÷ (8 × 40 GB/s) = 17.7 s.
  await expect(planner.figure("checkpoint")).toHaveText("17.7 s");

  const profile = await browser.newContext();
  const colleague = await new Planner(await profile.newPage()).open(await planner.shareLink());
  await expect(colleague.card("Storage")).toContainText("Faster node");
  await expect(colleague.figure("checkpoint")).toHaveText("17.7 s");
  await profile.close();
});

test("a small design that grows gets all its missing tiers in the same undo step", async ({ planner }) => {
  await planner.wizard({ server: "dgx-h100", gpus: "32", switches: "asterfusion" });
  await expect(planner.card(COMPUTE_SPINE)).toHaveCount(0);
  await planner.card("GPU servers").click();
  await planner.type("Count", "256");
  await expect(planner.page.getByText(/^Added .*Compute spine/)).toBeVisible();
  await expect(planner.figure("compute")).toHaveText("1:1");
  await planner.expectNoErrors();

  await planner.button("Undo").click();
  await expect(planner.figure("gpus")).toHaveText("32");
  await expect(planner.card(COMPUTE_SPINE)).toHaveCount(0);
  await expect(planner.button("Undo")).toBeDisabled();
});

test("planning for twice 2,048 GPUs leaves the design clean", async ({ planner }) => {
  await planner.wizard({ server: "dgx-h100", gpus: "2,048", switches: "nvidia-infiniband" });
  await planner.card("GPU servers").click();
  await planner.type("Plan for", "512");
  await expect(planner.card(RAIL_LEAF)).toContainText("later");
  await planner.expectNoErrors();
});

test("the wizard asks what the cluster is for, and suggests a model that fits it", async ({ planner }) => {
  await planner.button("New").click();
  const model = planner.dialog.getByLabel("Language model");
  await expect(model.locator("option:checked")).toContainText("405B");
  await planner.dialog.locator('[name="GPUs"]').fill("64");
  await expect(model.locator("option:checked")).toContainText("70B");
  await expect(model.locator('[value="deepseek-v3"]')).toBeDisabled();

  await planner.dialog.getByLabel("Used for").selectOption("Inference");
  await model.selectOption("DeepSeek-V3");
  await planner.dialog.getByLabel("Storage and frontend").selectOption("Separate fabrics");
  await planner.button("Build the design").click();
  await expect(planner.finding("The service's model has 671B parameters")).toBeVisible();
  await expect(planner.canvas.locator(".region button", { hasText: "Frontend fabric" })).toBeVisible();
});

test("the wizard lists servers by vendor, and counts a rack-scale system in racks", async ({ planner, page }) => {
  await planner.button("New").click();
  const server = planner.dialog.locator('[name="Server"]');
  await expect(server.locator('optgroup[label="NVIDIA"] [value="dgx-h100"]')).toHaveCount(1);
  await server.focus();
  await server.selectOption("gb300-nvl72-tray");
  await page.keyboard.press("Tab");
  await expect(planner.dialog.locator('[name="Racks"]')).toBeFocused();
  await page.keyboard.type("4");
  await page.keyboard.press("Enter");
  await expect(planner.figure("gpus")).toHaveText("288");
});

test("the palette finds hardware by its vendor or its chip", async ({ planner, page }) => {
  for (const search of ["GB300", "Cisco", "Dell", "Supermicro", "MI355X", "RTX"]) {
    await planner.page.getByLabel("Search hardware").fill(search);
    await expect(page.locator('[data-model="dgx-h100"]')).toHaveCount(0);
    await expect(page.locator("[data-model]").first()).toBeVisible();
  }
});
