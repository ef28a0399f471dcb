import AxeBuilder from "@axe-core/playwright";
import { unzipSync } from "fflate";

import { expect, test } from "./support/planner.js";

const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
const range = (count) => [...Array(count).keys()];

/** Four servers of four ports on two leaves, each with two links to one spine, and a row with no port. */
const LIST = [
  "Von;Buchse;Nach;Ziel",
  ...range(16).map((link) => `gpu${(link >> 2) + 1};p${link % 4};leaf${(link % 2) + 1};swp${(link >> 2) + 1}s${(link >> 1) % 2}`),
  ...range(4).map((link) => `leaf${(link % 2) + 1};swp${31 + (link >> 1)};spine1;swp${link + 1}`),
  "gpu9;;leaf1;swp9",
].join("\r\n");

test("a proposal has the names, no prices unless asked, and a link that reopens the design", async ({ planner, page, browser }) => {
  await planner.button("Export").click();
  await planner.dialog.getByLabel("Customer", { exact: true }).and(page.locator("input")).fill("R&D <Labs>");
  const { name, text } = await planner.download(() => planner.dialog.getByText("Proposal", { exact: true }).click());
  expect(name).toMatch(/-proposal\.html$/);

  const reader = await (await browser.newContext({ serviceWorkers: "block" })).newPage();
  const requests = [];
  reader.on("request", (request) => requests.push(request.url()));
  await reader.setContent(text);
  await expect(reader.locator("header")).toContainText("R&D <Labs>");
  await expect(reader.getByRole("heading", { level: 2 })).toHaveCount(9);
  await expect(reader.locator("body")).not.toContainText("$");
  expect(requests).toEqual([]);
  // The tests' server is on this computer, so the link comes without its address.
  await reader.goto(page.url() + (await reader.locator(".link").textContent()));
  await expect(reader.locator('[data-figure="gpus"] .value')).toHaveText("512");
});

test("the diagram and the files for the build download", async ({ planner }) => {
  const svg = (await planner.exported("Diagram as SVG")).text;
  const { bytes } = await planner.exported("Diagram as PNG");
  expect(bytes.subarray(1, 4).toString()).toBe("PNG");
  expect(bytes.readUInt32BE(16)).toBe(2 * Number(/ width="(\d+)"/.exec(svg)[1]));

  const topology = (await planner.exported("Topology as SVG")).text;
  const picture = await planner.exported("Topology as PNG");
  expect(topology).toContain("Leaf to spine");
  expect(picture.bytes.readUInt32BE(16)).toBe(2 * Number(/ width="(\d+)"/.exec(topology)[1]));

  expect((await planner.exported("Diagram for draw.io")).text).toContain('name="Storage fabric"');
  expect(Object.keys(unzipSync((await planner.exported("NetBox")).bytes))).toContain("8-cables.csv");
  expect((await planner.exported("Topology DOT")).text.match(/ -- /g)).toHaveLength(512 + 256 + 128 + 64 + 16 + 16);
  expect((await planner.exported("Slurm")).text).toContain("Nodes=gpu-servers-[001-064]");
  expect((await planner.exported("containerlab")).text).toContain("juniper_vjunosevolved");
});

test("a cable list's columns are mapped, its models asked for, and its bad row listed", async ({ planner, page }) => {
  await planner.button("Open").click();
  await planner.button("Import a cable list").click();
  await planner.dialog.getByLabel("Cable list", { exact: true }).setInputFiles(file("hall.csv", LIST));
  await expect(planner.dialog.getByRole("alert")).toContainText("Say which columns hold");
  const choose = async (name, label) => {
    await planner.dialog.getByRole("combobox", { name, exact: true }).selectOption({ label });
    await expect(planner.dialog.getByText("Reading…")).toBeHidden();
  };
  for (const [name, label] of [["A device", "Von"], ["A port", "Buchse"], ["B device", "Nach"], ["B port", "Ziel"]]) await choose(name, label);
  await expect(planner.dialog.getByRole("status")).toContainText("7 devices and 20 links");
  await expect(planner.dialog).toContainText("Row 22: ");
  await choose("Model of leaf", "NVIDIA SN5600");
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.filter(({ impact }) => ["serious", "critical"].includes(impact))).toEqual([]);
  await planner.button("Open as a new design").click();

  await planner.expectCounts({ gpu: 4, "leaf (Compute fabric)": 2, "spine (Compute fabric)": 1 });
  // 8 × 400G down over 2 × 800G up.
  await expect(planner.figure("compute")).toHaveText("2:1");
  await expect(planner.finding("gave no known model")).toHaveCount(2);
  await planner.button("Cables").click();
  await expect(page.locator("tbody tr", { hasText: "gpu1" }).first()).toContainText("swp1s0");
});

test("a device type changes nothing until it is confirmed, and is then in the palette", async ({ planner, page }) => {
  const ports = range(32).map((port) => `  - {name: Port ${port}, type: 400gbase-x-qsfpdd}`);
  await planner.button("From a NetBox file").click();
  await planner.dialog.getByLabel("Device type", { exact: true }).setInputFiles(file("a.yaml", ["manufacturer: Acme", "model: A32", "interfaces:", ...ports].join("\n")));
  await planner.dialog.getByRole("textbox", { name: "Maximum power" }).fill("lots");
  await planner.button("Add the model").click();
  await expect(planner.dialog.getByRole("alert")).toContainText("Maximum power");
  await expect(page.locator('[data-model^="own-"]')).toHaveCount(0);
  await planner.dialog.getByRole("textbox", { name: "Maximum power" }).fill("1.3 kW");
  await planner.button("Add the model").click();
  await expect(page.locator('[data-model^="own-"]')).toContainText("32 × 400G QSFP-DD");
  await expect(planner.field("Maximum power")).toHaveValue("1.3 kW");
});
