// Share links at the stated limits, which are 1,000 groups and 4,000 bundles.

import { crc32, deflateRawSync } from "node:zlib";

/** The link of a design whose groups of one server are dealt out to groups of leaves, each by some bundles. */
function link({ serverGroups, leafGroups, bundlesEach, fabricCount }) {
  const count = (length) => Array.from({ length }, (_, index) => index);

  const fabrics = count(fabricCount).map((index) => ({ id: index + 1, name: `Fabric ${index + 1}`, role: "compute" }));
  const leaves = count(leafGroups).map((index) => ({
    id: index + 1,
    name: `Leaves ${index + 1}`,
    model: "sn5600",
    count: "auto",
    switch: { fabric: (index % fabricCount) + 1, tier: "leaf" },
  }));
  const servers = count(serverGroups).map((index) => ({ id: leafGroups + index + 1, name: `Servers ${index + 1}`, model: "dgx-h100", count: 1 }));
  const bundles = count(serverGroups * bundlesEach).map((index) => ({
    id: index + 1,
    from: servers[Math.floor(index / bundlesEach)].id,
    to: (index % leafGroups) + 1,
    ports: "compute",
    per_device: 1,
  }));

  const option = { fabrics, groups: [...leaves, ...servers], bundles };
  const file = JSON.stringify({ format: "closplan", version: 1, name: "At the limits", options: [option] });
  const packed = deflateRawSync(file);
  return `#v1.${packed.toString("base64url")}.${crc32(packed).toString(16).padStart(8, "0")}`;
}

export const LINKS_AT_THE_LIMITS = {
  "4,000 bundles": link({ serverGroups: 50, leafGroups: 80, bundlesEach: 80, fabricCount: 1 }),
  "980 groups": link({ serverGroups: 960, leafGroups: 20, bundlesEach: 1, fabricCount: 1 }),
  "980 groups in 490 fabrics": link({ serverGroups: 490, leafGroups: 490, bundlesEach: 1, fabricCount: 490 }),
  "980 groups and 4,000 bundles": link({ serverGroups: 500, leafGroups: 480, bundlesEach: 8, fabricCount: 1 }),
};

/** Runs in the page before it loads: notes when the first card is painted, and the longest task until now. */
export function watchOpening() {
  const opening = { firstFrame: undefined, longestTask: 0 };
  globalThis.opening = opening;

  new PerformanceObserver((list) => {
    opening.longestTask = Math.max(opening.longestTask, ...list.getEntries().map(({ duration }) => duration));
  }).observe({ type: "longtask", buffered: true });

  const watch = () => requestAnimationFrame(() => (document.querySelector(".card") ? setTimeout(() => (opening.firstFrame = performance.now())) : watch()));
  watch();
}
