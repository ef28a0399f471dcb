import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { hostname, tmpdir, userInfo } from "node:os";
import { join } from "node:path";

import { expect, test } from "@playwright/test";
import Ajv from "ajv";
import { parse } from "yaml";

import { closplan, exported, link, links, template, templateNames } from "./support/command.js";

const SLURM_PORT = 46817;

test("Graphviz finds every link in the DOT", () => {
  for (const design of templateNames().map(template)) {
    const program = 'E { print($.tail.name, " ", $.tailport, " ", $.head.name, " ", $.headport) }';
    const edges = execFileSync("gvpr", [program], { input: exported("dot", design), encoding: "utf8", maxBuffer: Infinity }).trim().split("\n");
    expect(edges.map((edge) => edge.split(" ")).map((names) => link(names.slice(0, 2), names.slice(2))).sort()).toEqual(links(design));
  }
});

test("slurmctld loads the tree of a cluster in three tiers", async () => {
  // A leaf of 16 ports takes 8 servers, so 48 are 6 stripes. A spine has 16 ports down, for the leaves of 2 stripes.
  const fabric = { role: "compute", leaf: "generic-16x400g", spine: "generic-32x400g", uplink_gbps: 400 };
  const design = closplan(["new", "-"], JSON.stringify({ servers: [{ model: "dgx-h100", count: 48, name: "GPU node" }], fabrics: [fabric] }));
  const folder = mkdtempSync(join(tmpdir(), "slurm-"));
  const settings = `ClusterName=interop
    SlurmctldHost=${hostname().split(".")[0]}(127.0.0.1)
    SlurmctldPort=${SLURM_PORT}
    SlurmUser=${userInfo().username}
    StateSaveLocation=${folder}
    SlurmctldPidFile=${folder}/pid
    CommunicationParameters=NoCtldInAddrAny
    AuthType=auth/none
    CredType=cred/none
    SelectType=select/cons_tres
    TopologyPlugin=topology/tree
    NodeName=gpu-node-[001-048] State=CLOUD
    PartitionName=all Nodes=ALL\n`;
  writeFileSync(join(folder, "slurm.conf"), settings);
  writeFileSync(join(folder, "topology.conf"), exported("slurm", design));
  const env = { ...process.env, SLURM_CONF: join(folder, "slurm.conf") };
  const controller = spawn("slurmctld", ["-D", "-i"], { env, stdio: "ignore" });
  try {
    await expect(() => {
      const tree = execFileSync("scontrol", ["show", "topology"], { env, encoding: "utf8" });
      expect(tree).toMatch(/SwitchName=stripe6 Level=0 .*Nodes=gpu-node-\[041-048\]/);
      expect(tree).toMatch(/SwitchName=pod1 Level=1 .*Nodes=gpu-node-\[001-016\] Switches=stripe\[1-2\]/);
      expect(tree).toMatch(/SwitchName=fabric1 Level=2 .*Nodes=gpu-node-\[001-048\] Switches=pod\[1-3\]/);
    }).toPass({ timeout: 30_000 });
  } finally {
    controller.kill("SIGKILL");
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
});

test("containerlab's schema accepts each lab", () => {
  const path = process.env.CONTAINERLAB_SCHEMA;
  test.skip(!path, "Set CONTAINERLAB_SCHEMA to containerlab's schemas/clab.schema.json.");
  const accepts = new Ajv({ strict: false, unicodeRegExp: false, validateFormats: false }).compile(JSON.parse(readFileSync(path, "utf8")));
  for (const name of templateNames()) {
    const lab = parse(exported("containerlab", template(name)).toString());
    expect(accepts(lab), JSON.stringify(accepts.errors)).toBe(true);
    expect(accepts({ ...lab, unknown: 1 })).toBe(false);
  }
});

test("draw.io's graph library draws every page, with each line joined at both ends", async ({ page }, info) => {
  await page.setContent("<script>mxLoadResources = mxLoadStylesheets = false</script>");
  await page.addScriptTag({ path: createRequire(import.meta.url).resolve("mxgraph/javascript/mxClient.min.js") });
  const pages = await page.evaluate((text) => {
    const { mxCodec, mxGraph, mxUtils } = globalThis;
    return [...mxUtils.parseXml(text).querySelectorAll("diagram")].map((diagram) => {
      const own = mxUtils.parseXml(mxUtils.getXml(diagram.firstElementChild));
      const graph = new mxGraph(document.body.appendChild(document.createElement("div")));
      new mxCodec(own).decode(own.documentElement, graph.getModel());
      const lines = graph.getChildEdges().filter((edge) => edge.source && edge.target);
      return [diagram.getAttribute("name"), graph.getChildVertices().length, lines.length];
    });
  }, exported("drawio", template("h100-weka")).toString());
  await page.screenshot({ path: info.outputPath("pages.png"), fullPage: true });
  // Two frames hold 3 boxes of servers with 8 NIC chips each, under 8 leaves that are each joined to 4 spines.
  expect(pages).toContainEqual(["Compute fabric", 2 + 3 * (1 + 8) + 8 + 4, 3 * 8 + 8 * 4]);
});
