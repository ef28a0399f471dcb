import { expect, test } from "@playwright/test";
import { unzipSync } from "fflate";

import { closplan, exported, link, links, schedule } from "./support/command.js";

test.use({ baseURL: process.env.NETBOX_ADDRESS });

/** Splits on Junos, SONiC and InfiniBand, twin ports, a management network, and a name that is a formula. */
const BRIEF = {
  name: '=Lab, "one"',
  servers: [{ model: "dgx-h100", count: 4 }],
  storage: [{ model: "wekapod-nitro", count: 8 }],
  fabrics: [
    { role: "compute", leaf: "qfx5240-64od", pack_rails: true, leaves: 2, leaf_uplinks: 8 },
    { role: "storage", leaf: "qm9700" },
    { role: "frontend", leaf: "cx864e-n" },
    { role: "management" },
  ],
};

async function submit(request, path, fields) {
  const csrfmiddlewaretoken = /name="csrfmiddlewaretoken" value="([^"]+)"/.exec(await (await request.get(path)).text())[1];
  const response = await request.post(path, { multipart: { csrfmiddlewaretoken, ...fields }, maxRedirects: 0, timeout: 0 });
  // NetBox shows a form again where it refuses it.
  const complaints = (await response.text()).replace(/<[^>]*>/g, "").match(/.*(Record|Error|invalid|required\.).*/g);
  expect(response.status(), `${path}: ${complaints}`).toBe(302);
}

test("NetBox imports a design with breakouts, and gives the same devices and links back", async ({ request }) => {
  await expect(async () => expect(await request.get("/login/")).toBeOK()).toPass({ timeout: 120_000 });
  await submit(request, "/login/", { username: "interop", password: "interop" });
  const design = closplan(["new", "-"], JSON.stringify(BRIEF));
  const files = Object.entries(unzipSync(exported("netbox", design))).filter(([name]) => name !== "README.txt");
  expect(files).toHaveLength(8);
  for (const [name, bytes] of files) {
    const [, kind, format] = /^\d-(.*)\.(.*)$/.exec(name);
    const upload = { name, mimeType: "text/plain", buffer: Buffer.from(bytes) };
    await submit(request, `/dcim/${kind}/import/`, { import_method: "upload", format, csv_delimiter: "auto", upload_file: upload });
  }

  const all = async (kind) => (await (await request.get(`/api/dcim/${kind}/?limit=1000`, { timeout: 0 })).json()).results;
  const places = schedule(design).flatMap((row) => ["from", "to"].map((side) => ["device", "rack", "unit"].map((key) => row[`${side} ${key}`]).join()));
  const devices = (await all("devices")).map(({ name, rack, position }) => [name, rack.name, position].join());
  expect(devices.sort()).toEqual([...new Set(places)].sort());
  const end = ([{ object }]) => [object.device.name, object.name];
  const cables = (await all("cables")).map((cable) => link(end(cable.a_terminations), end(cable.b_terminations)));
  expect(cables.sort()).toEqual(links(design));
  expect(cables.some((cable) => /et-0\/0\/\d+:1/.test(cable))).toBe(true);

  const list = await (await request.get("/dcim/cables/?export", { timeout: 0 })).body();
  expect(links(closplan(["import", "cables", "-"], list))).toEqual(links(design));
  console.log(`NetBox holds ${devices.length} devices and ${cables.length} cables.`);
});
