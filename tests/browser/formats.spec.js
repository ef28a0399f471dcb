import { readFile } from "node:fs/promises";
import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";

import Ajv from "ajv/dist/2020.js";

import { expect, test } from "./support/planner.js";

const frozen = (name) => readFile(new URL(`../../core/tests/frozen/${name}`, import.meta.url), "utf8");

/** A link with its JSON changed, packed as docs/reference/formats.md describes and with none of Closplan's code. */
function rewritten(link, change) {
  const [address, fragment] = link.split("#");
  const file = JSON.parse(inflateRawSync(Buffer.from(fragment.split(".")[1], "base64url")));
  change(file);
  const packed = deflateRawSync(JSON.stringify(file));
  return `${address}#v1.${packed.toString("base64url")}.${crc32(packed).toString(16).padStart(8, "0")}`;
}

test("the published schema accepts every template's file, and refuses a wrong one", async ({ planner, request }) => {
  test.slow();
  const isValid = new Ajv({ validateFormats: false }).compile(await (await request.get("./design.schema.json")).json());
  const files = [await frozen("v1.closplan.json")];
  await planner.button("New").click();
  const count = await planner.dialog.locator(".entry").count();
  for (let index = 0; index < count; index++) {
    await planner.dialog.locator(".entry").nth(index).click();
    files.push((await planner.exported("Design file")).text);
    await planner.button("New").click();
  }
  for (const file of files) expect(isValid(JSON.parse(file)) ? null : isValid.errors).toBeNull();
  expect(isValid(JSON.parse(files[1].replace('"count": 64', '"count": "many"')))).toBe(false);
  expect(isValid(JSON.parse(files[1].replace('"groups"', '"cards"')))).toBe(false);
});

test("the frozen link opens, as mail delivers it", async ({ planner, page }) => {
  await planner.setServers(16);
  await page.goto(`./${(await frozen("v1.link.txt")).trim().replace(/.{70}/g, "$&%0D%0A")}).`);
  await expect(planner.figure("gpus")).toHaveText("512");
  await expect(page.getByLabel("Design name")).toHaveValue("Zürich “A” & 東京");
});

test("a link says so when its bill of materials is no longer its author's", async ({ planner, page }) => {
  const link = await planner.shareLink();
  expect(link.length).toBeLessThan(2000);
  await planner.open(link);
  await expect(page.getByRole("alert")).toHaveCount(0);
  await page.goto(rewritten(link, (file) => (file.bom.parts.transceiver = "00000000")));
  await expect(page.getByRole("alert")).toContainText("It differs under: Transceivers.");
});

test("a link that is too long for chat offers a file", async ({ planner }) => {
  const line = (_, index) => ({ part: `part-${index}`, description: crc32(String(index)).toString(36), quantity: 1 });
  await planner.open(rewritten(await planner.shareLink(), (file) => (file.terms = { own_lines: Array.from({ length: 200 }, line) })));
  await planner.button("Share link").click();
  await expect(planner.dialog).toContainText("some chat programs will cut this link");
  const file = await planner.download(() => planner.button("Download a file").click());
  expect(JSON.parse(file.text).terms.own_lines).toHaveLength(200);
});

test("an old file keeps its catalog's prices until the user takes today's", async ({ planner, page }) => {
  const file = JSON.parse((await planner.exported("Design file")).text);
  file.catalog.models.find((model) => model.id === "qfx5240-64od").price.value = 1000;
  await planner.openFile(JSON.stringify(file));
  await expect(page.getByRole("alert")).toContainText("The current catalog differs for QFX5240-64OD.");
  await planner.settled();
  const row = /^Switch,qfx5240-64od,.*,12000(\.00)?,/m;
  expect((await planner.exported("Bill of materials")).text).toMatch(row);
  await planner.button("Use the current catalog").click();
  await planner.settled();
  expect((await planner.exported("Bill of materials")).text).not.toMatch(row);
  await expect(page.getByRole("alert")).toHaveCount(0);
});
