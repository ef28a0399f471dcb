import { centre, expect, test } from "./support/planner.js";
import { forEachView } from "./support/views.js";

const WIDTH = 390;

test.use({ viewport: { width: WIDTH, height: 844 }, hasTouch: true });

/** Runs in the page. Lists what would keep a finger from scrolling the page up and down. */
function scrollTraps() {
  const isTrap = (element) => {
    const style = getComputedStyle(element);
    const scrollsItself = /auto|scroll/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 1;
    return scrollsItself || !/auto|manipulation|pan-y/.test(style.touchAction);
  };
  const traps = [...document.querySelectorAll(".app *")].filter((element) => element.checkVisibility() && isTrap(element));
  return traps.map((element) => `${element.tagName}.${element.getAttribute("class")}`);
}

/** Puts a finger on the middle of an element, and moves it up the screen. */
async function swipeUp(page, element) {
  const { x, y } = await centre(element);
  const session = await page.context().newCDPSession(page);
  await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x, y }] });
  for (const step of [1, 2, 3, 4]) {
    await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: x + 2 * step, y: y - 20 * step }] });
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchCancel", touchPoints: [] });
}

test("a shared link opens on its summary and drawing, and every view scrolls as one page", async ({ planner, page }) => {
  test.slow();
  await planner.rename("Sent by chat");
  const link = await planner.shareLink();
  await page.goto("about:blank");
  await planner.open(link);
  await expect(page.getByLabel("Design name")).toHaveValue("Sent by chat");
  await expect(planner.button("Topology")).toHaveAttribute("aria-current", "page");
  for (const figure of await page.locator(".headline").all()) await expect(figure).toBeInViewport({ ratio: 0.99 });
  await expect(page.locator(".topology svg").first()).toBeInViewport();

  const look = async (view) => {
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), view).toBeLessThanOrEqual(WIDTH);
    expect.soft(await page.evaluate(scrollTraps), view).toEqual([]);
  };
  await forEachView(planner, look, { skip: /buy|setting/ });

  // The last view is Cables, whose table is too long to be part of the page.
  const firstCable = page.getByRole("rowheader", { name: "C000001" });
  await expect(firstCable).toBeVisible();
  await planner.button("Next cables").tap();
  await expect(firstCable).toHaveCount(0);
  await planner.button("Previous cables").tap();
  await expect(firstCable).toBeVisible();

  // Each of these would edit the design, or move the time, if it took the swipe for itself.
  const targets = [
    ["Design", planner.card("GPU servers")],
    ["Topology", page.locator(".viewer .box").last()],
    ["Traffic", page.getByRole("slider", { name: "Time" })],
    ["BOM", page.locator('[name="Your price"]').first()],
    ["Job", page.locator(".job .inspector input").first()],
  ];
  const values = () => page.locator("main input").evaluateAll((inputs) => inputs.map((input) => input.value));
  for (const [view, target] of targets) {
    await planner.button(view, page.getByRole("navigation")).tap();
    await target.evaluate((element) => element.scrollIntoView({ block: "center" }));
    await planner.settled();
    const before = { top: await page.evaluate(() => scrollY), values: await values() };

    await swipeUp(page, target);
    await expect.poll(() => page.evaluate(() => scrollY), view).toBeGreaterThan(before.top);
    expect(await values(), view).toEqual(before.values);
  }
  await expect(planner.button("Undo")).toBeDisabled();
});

test("no headline is cut short on a laptop's screen, in training or in serving", async ({ planner, page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  const clipped = () =>
    page.locator(".headline > span").evaluateAll((lines) => lines.filter((line) => line.scrollWidth > line.clientWidth).map((line) => line.textContent));

  // An edit adds each figure's previous value.
  await planner.setServers(96);
  await planner.settled();
  expect(await clipped()).toEqual([]);

  await planner.figure("tokens").click();
  await page.locator('[name="Purpose"]').selectOption("Inference");
  await expect(page.locator('[data-figure="network"]')).toContainText("of a request");
  expect(await clipped()).toEqual([]);
});

test("a dotted name explains itself when it is tapped", async ({ planner, page }) => {
  const name = planner.inspector.locator("dt[title]").first();
  await name.tap();
  await expect(page.locator(".toast")).toHaveText(await name.getAttribute("title"));
  await expect(page.locator(".toast")).toBeInViewport({ ratio: 1 });
});

test("the cards have the canvas's width to themselves, and a swipe on one scrolls the page", async ({ planner, page, context }) => {
  const card = planner.card("GPU servers");
  await expect.poll(async () => (await card.boundingBox()).width).toBeGreaterThan(WIDTH / 3.5);

  const protocol = await context.newCDPSession(page);
  const swipe = async (right, down) => {
    await card.scrollIntoViewIfNeeded();
    const { x, y } = await centre(card);
    for (let step = 0; step <= 8; step += 1) {
      const touchPoints = [{ x: x + (right * step) / 8, y: y + (down * step) / 8 }];
      await protocol.send("Input.dispatchTouchEvent", { type: step === 0 ? "touchStart" : "touchMove", touchPoints });
    }
    await protocol.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };

  const before = await centre(card);
  await swipe(80, 0);
  await expect.poll(async () => (await centre(card)).x).toBeGreaterThan(before.x + 40);
  await swipe(0, -200);
  await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(100);
  await expect(planner.status).toHaveText("Example");
});
