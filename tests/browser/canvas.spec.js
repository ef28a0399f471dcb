import { COMPUTE_SPINE, RAIL_LEAF, SERVER_LEAF, centre, expect, test } from "./support/planner.js";

test("a line drawn between cards wires them, and deleting it unwires them", async ({ planner }) => {
  const uplinks = planner.wire(RAIL_LEAF, COMPUTE_SPINE);
  await uplinks.click();
  await planner.page.keyboard.press("Delete");
  await expect(uplinks).toHaveCount(0);
  await expect(planner.figure("compute")).toHaveText("One tier");
  await planner.connect(COMPUTE_SPINE, RAIL_LEAF);
  await expect(uplinks).toContainText("256 × 800G");
});

test("moving a card is one undo step and asks no worker for anything", async ({ planner, page }) => {
  await page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    globalThis.jobs = 0;
    Worker.prototype.postMessage = function (...message) {
      globalThis.jobs += 1;
      post.apply(this, message);
    };
  });
  const start = await centre(planner.card("Storage"));
  await planner.drag(start, { x: start.x + 120, y: start.y - 90 });
  await expect.poll(async () => (await centre(planner.card("Storage"))).x).toBeGreaterThan(start.x + 110);
  await planner.button("Undo").click();
  await expect.poll(() => centre(planner.card("Storage"))).toEqual(start);
  await expect(planner.button("Undo")).toBeDisabled();
  expect(await page.evaluate(() => globalThis.jobs)).toBe(0);
});

test("the canvas pans, zooms, fits and tidies", async ({ planner, page }) => {
  const box = () => planner.card("Storage").boundingBox();
  const start = await box();
  const empty = await planner.point(760, 150);
  await planner.drag(empty, { x: empty.x - 60, y: empty.y + 40 });
  await expect.poll(async () => Math.round((await box()).x - start.x)).toBe(-60);
  await page.mouse.wheel(0, -120);
  await expect.poll(async () => (await box()).width).toBeGreaterThan(start.width * 1.1);
  await planner.button("Fit").click();
  await expect.poll(box).toEqual(start);

  await planner.drag(await centre(planner.card("Storage")), empty);
  await planner.button("Tidy").click();
  await expect.poll(box).toEqual(start);
});

test("several cards are selected, duplicated and deleted together", async ({ planner, page }) => {
  await planner.card("GPU servers").click();
  await planner.card(SERVER_LEAF).click({ modifiers: ["Shift"] });
  await expect(planner.inspector.getByRole("heading", { name: "2 groups" })).toBeVisible();
  await page.keyboard.press("Control+d");
  await expect(planner.figure("gpus")).toHaveText("1,024");
  await planner.expectCounts({ [RAIL_LEAF]: 16, "Server leaf 2 (Storage fabric)": 4 });
  await planner.button("Delete").click();
  await expect(planner.figure("gpus")).toHaveText("512");
  await page.keyboard.press("Control+z");
  await expect(planner.figure("gpus")).toHaveText("1,024");
  await page.keyboard.press("Control+Shift+z");
  await expect(planner.figure("gpus")).toHaveText("512");

  const [top, bottom] = [await planner.card(COMPUTE_SPINE).boundingBox(), await centre(planner.card(RAIL_LEAF))];
  await page.keyboard.down("Shift");
  await planner.drag({ x: top.x - 8, y: top.y + 8 }, bottom);
  await page.keyboard.up("Shift");
  await expect(page.locator(".card.selected")).toHaveCount(2);
});

test("a duplicated cluster gets fabrics of its own", async ({ planner, page }) => {
  await planner.card("GPU servers").click();
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Control+d");
  await expect(planner.figure("gpus")).toHaveText("1,024");
  await planner.expectCounts({ [RAIL_LEAF]: 8, "Compute 2 rail leaf": 8 });
  await planner.expectNoErrors();
});

test("storage that no cable joins to a switch is offered other NICs or other leaves", async ({ planner, page }) => {
  await planner.startEmpty();
  await planner.drop("cx664d-n", 250, 150);
  await planner.drop("wekapod-nitro", 250, 350);
  const offers = page.getByRole("group", { name: "Wiring" });
  await expect(offers.getByRole("button", { name: /^New .* storage leaves for Storage/ })).toBeVisible();
  await offers.getByRole("button", { name: /^Storage leaves for Storage, with .* NICs, at 200G in place of 400G/ }).click();
  await expect(planner.wire("Storage", "Storage leaf")).toContainText("200G");
  await planner.expectNoErrors();
});

test("a card that cannot be wired yet says what to add", async ({ planner, page }) => {
  await planner.startEmpty();
  await planner.drop("dgx-h100", 250, 150);
  await planner.drop("wekapod-nitro", 250, 350);
  await expect(page.getByText("To wire Storage, add a switch from the palette.")).toBeVisible();
});

test("a NIC is swapped in its slot", async ({ planner }) => {
  await planner.card("GPU servers").click();
  await planner.field("NIC, storage and frontend").selectOption({ label: "ConnectX-5, 2 × 100G QSFP28" });
  await expect(planner.wire("GPU servers", SERVER_LEAF)).toContainText("128 × 100G");
});

test("a fabric is built with the keyboard alone", async ({ planner, page }) => {
  await planner.startEmpty();
  const add = async (search) => {
    await page.keyboard.press("/");
    await expect(page.getByLabel("Search hardware")).toBeFocused();
    await page.keyboard.type(search);
    await page.keyboard.press("Enter");
  };
  await add("dgx b200");
  await expect(planner.field("Count")).toBeFocused();
  await page.keyboard.type("32");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await expect(planner.card("GPU servers")).toBeFocused();
  for (const [offer, card] of [["Compute leaves for GPU servers", RAIL_LEAF], ["Spines for Compute fabric", COMPUTE_SPINE]]) {
    await add("qm9700");
    await expect(planner.button(offer)).toBeFocused();
    await page.keyboard.press("Enter");
    await expect(planner.card(card)).toBeFocused();
  }
  // One NVIDIA scalable unit.
  await planner.expectCounts({ [RAIL_LEAF]: 8, [COMPUTE_SPINE]: 4 });

  const before = await centre(planner.card(COMPUTE_SPINE));
  await page.keyboard.press("ArrowRight");
  await expect.poll(async () => (await centre(planner.card(COMPUTE_SPINE))).x).toBeGreaterThan(before.x);
  await page.keyboard.press("Enter");
  await expect(planner.dialog.locator(".entry")).toHaveCount(4);
  await page.keyboard.press("Escape");
  await expect(planner.dialog).toHaveCount(0);
  await page.keyboard.press("Delete");
  await expect(planner.card(COMPUTE_SPINE)).toHaveCount(0);
});

test("a key that comes just as a dialog closes is not lost", async ({ planner, page }) => {
  await planner.card(COMPUTE_SPINE).dblclick();
  await expect(planner.dialog).toBeVisible();
  await page.evaluate(() => {
    document.querySelector("dialog").close();
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "Delete", bubbles: true }));
  });
  await expect(planner.card(COMPUTE_SPINE)).toHaveCount(0);
});

test.describe("by touch", () => {
  test.use({ hasTouch: true });

  test("a finger drags hardware in, and two fingers zoom", async ({ planner, page, context }) => {
    await planner.startEmpty();
    const protocol = await context.newCDPSession(page);
    const swipe = async (...fingers) => {
      for (let step = 0; step <= 8; step += 1) {
        const along = (from, to) => from + ((to - from) * step) / 8;
        const touchPoints = fingers.map(([from, to], id) => ({ id, x: along(from.x, to.x), y: along(from.y, to.y) }));
        await protocol.send("Input.dispatchTouchEvent", { type: step === 0 ? "touchStart" : "touchMove", touchPoints });
      }
      await protocol.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    };
    const target = await planner.point(400, 200);
    await swipe([await centre(page.locator('[data-model="dgx-h100"]')), target]);
    await expect(planner.figure("gpus")).toHaveText("64");
    expect(Math.abs((await centre(planner.card("GPU servers"))).x - target.x)).toBeLessThan(4);

    const [left, right, wide] = [await planner.point(300, 450), await planner.point(400, 450), await planner.point(500, 450)];
    await swipe([left, left], [right, wide]);
    await expect.poll(async () => Math.round((await planner.card("GPU servers").boundingBox()).width)).toBe(2 * 236);
  });
});

test("the keyboard keeps its place when a dialog closes or a control goes", async ({ planner, page }) => {
  await planner.button("New").press("Enter");
  await planner.button("Build the design").press("Enter");
  await expect(planner.button("New")).toBeFocused();
  await page.keyboard.press("c");
  await expect(planner.card("GPU servers")).toBeFocused();

  await planner.button("What-if").press("Enter");
  await planner.firstServerToFail().press("Enter");
  await planner.button("Repair all").press("Enter");
  await expect(planner.button("Repair all")).toBeHidden();
  await expect(page.locator(".what-if:focus-within")).toHaveCount(1);
});
