import { expect, test } from "./support/planner.js";

const SCALES = { K: 1e3, k: 1e3, M: 1e6, B: 1e9 };

/** Mixtral 8x7B, with only the keys that give its shape. It has 46.7B parameters. */
const MIXTRAL = {
  model_type: "mixtral",
  hidden_act: "silu",
  hidden_size: 4096,
  intermediate_size: 14336,
  num_attention_heads: 32,
  num_key_value_heads: 8,
  num_hidden_layers: 32,
  num_local_experts: 8,
  num_experts_per_tok: 2,
  tie_word_embeddings: false,
  vocab_size: 32000,
};

/** Opens the Job view, and gives short ways to drive it. */
async function jobView(planner) {
  const open = () => planner.button("Job", planner.page.getByRole("navigation")).click();
  await open();

  const view = planner.page.locator(".job");
  const field = (name) => view.locator(`[name="${name}"]`);
  return {
    open,
    view,
    field,
    problems: view.getByRole("status", { name: "Problems" }),
    region: (name) => planner.page.getByRole("region", { name, exact: true }),
    figure: (key) => view.locator(`[data-job-figure="${key}"]`),
    type: async (name, text) => {
      await field(name).fill(text);
      await field(name).press("Enter");
    },
  };
}

/** Reads the first number of an element, with its scale: 3.41M gives 3,410,000. */
async function number(locator) {
  const [, digits, scale] = (await locator.textContent()).match(/(\d[\d,.]*)([KkMB]?)/);
  return Number(digits.replaceAll(",", "")) * (SCALES[scale] ?? 1);
}

test("4,096 B200 train a mixture of experts: rival networks, interruptions and the cheapest network", async ({ planner, page }) => {
  test.slow();
  await planner.wizard({ server: "dgx-b200", gpus: "4096", switches: "nvidia-ethernet" });
  const job = await jobView(planner);
  await job.field("Language model").selectOption("DeepSeek-V3");
  await expect(job.figure("tokens_per_second")).toContainText("Training DeepSeek-V3 on 4,096");
  await planner.settled();

  // A token takes 6 × 37B operations and a B200 does at most 4.5 PFLOPS, which allows 83M tokens a second.
  const tokens = job.figure("tokens_per_second").locator(".value");
  expect(await number(tokens)).toBeGreaterThan(83e6 * 0.03);
  expect(await number(tokens)).toBeLessThan(83e6 * 0.6);
  await expect(planner.figure("tokens")).toHaveText(await tokens.textContent());
  await expect(job.field("Expert parallel")).toHaveAttribute("placeholder", /^Auto \(\d+\)$/);
  await expect(job.region("Bus bandwidth")).toContainText("Over 4,096 GPUs");

  for (const figure of await job.view.locator("[data-job-figure]").all()) {
    await figure.click();
    await expect(job.region("Answer").locator(".working")).toBeVisible();
  }

  // How often will the network interrupt me? Its causes add up to the figure in the answer.
  const fromNetwork = await number(job.figure("interruptions_per_month").locator(".detail"));
  const causes = await Promise.all((await job.view.locator(".causes .network .value").all()).map(number));
  expect(fromNetwork).toBeGreaterThan(0);
  expect(fromNetwork).toBeLessThan(await number(job.figure("interruptions_per_month").locator(".value")));
  expect(causes.reduce((sum, rate) => sum + rate) / fromNetwork).toBeCloseTo(1, 1);

  // What would 2:1, ECMP or InfiniBand cost, in tokens and in dollars? Asking twice adds no second option.
  for (const rival of ["2:1", "ECMP", "2:1", "InfiniBand"]) {
    await planner.button(`What would ${rival} cost?`).click();
    await job.open();
  }
  // The verdict comes first. Each option's worst failures follow it, and are not waited for.
  await planner.button("What-if").click();
  await expect(job.region("Verdict").locator("[data-tradeoff]")).toHaveText([
    /^Compute at 2:1 saves \$[\d.]+[kM] and (loses [\d.]+% of throughput, worth \$|has the same throughput)/,
    /^ECMP routing .*loses [\d.]+% of throughput, worth \$/,
    /^NVIDIA Quantum InfiniBand (saves|costs) \$[\d.]+[kM].* throughput/,
  ], { timeout: 60_000 });

  // What is the cheapest network that loses under 2%?
  await job.open();
  await planner.button("Cheapest network that loses under 2%").click();
  await expect(page.locator('[name="Throughput loss"]')).toHaveValue("2%");
  await expect(job.region("Search").getByRole("status")).toContainText("The cheapest design", { timeout: 120_000 });
  await planner.settled();
  expect(await number(job.region("Chosen design").locator('dt:text-is("Throughput loss") + dd'))).toBeLessThanOrEqual(2);
});

test("32 H200 servers serve a 70B model from separate pools, on no more network than that needs", async ({ planner, page }) => {
  await planner.wizard({ server: "dgx-h200", gpus: "256", switches: "nvidia-ethernet" });
  const job = await jobView(planner);
  await job.field("Purpose").selectOption("Inference");
  await job.field("Language model").selectOption("Llama 3.1 70B");
  await job.field("Prefill and decode").selectOption("Separate pools");
  await expect(job.region("Parallel layout").getByRole("heading", { level: 3 })).toHaveText(["Prefill", "Decode"]);
  await planner.settled();

  // 80 layers × 2 × 8 KV heads × 128 values × 2 bytes.
  await expect(job.figure("kv_transfer_seconds")).toContainText("328 kB per token");
  await expect(job.figure("first_token_seconds").locator(".value")).toHaveText(/^[\d.]+ m?s$/);
  await expect(job.figure("needed_fabric_gbps")).toContainText("the design has 400 Gb/s");
  await expect(page.locator(".app")).not.toContainText(/checkpoint/i, { useInnerText: true });

  const ratio = await planner.figure("compute").textContent();
  const [cost, tokens] = [await number(planner.figure("cost")), await number(planner.figure("tokens"))];
  await job.region("Answer").locator(".fix").click();
  await expect(planner.figure("compute")).not.toHaveText(ratio);
  await planner.settled();
  expect(await number(planner.figure("cost"))).toBeLessThan(cost);
  expect(await number(planner.figure("tokens"))).toBeGreaterThan(tokens * 0.98);

  await planner.button("Design").click();
  await expect(page.locator(".app")).not.toContainText(/checkpoint/i, { useInnerText: true });
});

test("a job that cannot run names its cause, and offers a way out", async ({ planner }) => {
  const job = await jobView(planner);

  // 512 GPUs ÷ 8 ÷ 8 leave 8 copies of the model, which cannot share 100 sequences.
  await job.view.getByText("More settings").last().click();
  const layout = { "Tensor parallel": "8", "Pipeline parallel": "8", "Context parallel": "1", "Training GPUs": "512", "Global batch": "100" };
  for (const [name, text] of Object.entries(layout)) {
    await job.type(name, text);
  }
  await expect(job.problems).toContainText(/batch of 100 .*divide/);
  await expect(planner.figure("tokens")).toHaveText("–");

  await job.type("Global batch", "");
  await job.type("Context parallel", "16");
  await expect(job.problems).toContainText(/1,024 GPUs.*512/);

  await planner.button("Let Closplan choose the layout").click();
  await expect(job.figure("tokens_per_second")).toContainText("on 512");
  await expect(job.field("Tensor parallel")).toHaveValue("");

  await planner.button("Import a config.json…").click();
  const paste = async (text) => {
    await planner.dialog.getByLabel("Text of the file").fill(text);
    await planner.button("Use this model").click();
  };
  await paste('{"hidden_size": 4096,');
  await expect(planner.dialog.getByRole("alert")).toContainText("cut off");
  await paste(JSON.stringify({ ...MIXTRAL, num_hidden_layers: undefined }));
  await expect(planner.dialog.getByRole("alert")).toContainText("num_hidden_layers");

  await planner.dialog.getByLabel("Model file").setInputFiles({ name: "config.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(MIXTRAL)) });
  await expect(job.field("Experts")).toHaveValue("8");
  await expect(job.figure("tokens_per_second")).toContainText("46.7B");
});
