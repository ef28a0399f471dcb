import { expect, test } from "./support/planner.js";
import { forEachView } from "./support/views.js";

const SMALLEST_TEXT = 11;

test.use({ viewport: { width: 1280, height: 720 } });

/** Runs in the page. Has every canvas remember the smallest text that is drawn on it, in CSS pixels. */
function recordCanvasText() {
  const { fillText } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.fillText = function (...parameters) {
    const { a, b } = this.getTransform();
    const scale = (Math.hypot(a, b) * this.canvas.clientWidth) / this.canvas.width;
    const size = Number(/([\d.]+)px/.exec(this.font)[1]) * scale;
    this.canvas.dataset.smallestText = String(Math.min(size, Number(this.canvas.dataset.smallestText ?? size)));
    fillText.apply(this, parameters);
  };
}

/** Runs in the page. Lists every visible text with its size on screen, after any transform or viewBox. */
function textSizes() {
  const scaleOf = (element) => {
    if (element instanceof SVGGraphicsElement) {
      const { a, b } = element.getScreenCTM();
      return Math.hypot(a, b);
    }
    const { a, b } = new DOMMatrix(getComputedStyle(element).transform);
    return Math.hypot(a, b) * (element.parentElement ? scaleOf(element.parentElement) : 1);
  };

  const sizes = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const text = walker.currentNode.data.trim();
    const element = walker.currentNode.parentElement;
    if (text && !element.closest(".unseen, title") && element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) {
      sizes.push({ text, size: parseFloat(getComputedStyle(element).fontSize) * scaleOf(element) });
    }
  }
  for (const canvas of document.querySelectorAll("canvas[data-smallest-text]")) {
    sizes.push({ text: "a chart", size: Number(canvas.getAttribute("data-smallest-text")) });
  }
  return sizes;
}

/** Runs in the page. Lists the parts of the top bar that are cut short, or are not on its first row. */
function misfitsInTopBar() {
  const parts = [...document.querySelectorAll(".top-bar :is(button, select, input)")].filter((part) => part.checkVisibility());
  const misfits = parts.filter((part, index) => {
    const box = part.getBoundingClientRect();
    const next = parts[index + 1]?.getBoundingClientRect().left ?? innerWidth;
    return box.bottom > 48 || box.right > next + 0.5 || (part.tagName === "BUTTON" && part.scrollWidth > part.clientWidth);
  });
  return misfits.map((part) => part.outerHTML);
}

test("on a laptop, every view leads with its answer and has no text under 11 px", async ({ planner, page }) => {
  test.slow();
  await page.evaluate(recordCanvasText);

  // This design has four fabrics. A second option and a failure fill the top bar and What-if.
  await planner.wizard({ server: "dgx-h100", gpus: "256", switches: "nvidia-infiniband" });
  await planner.button("What-if").click();
  await planner.firstServerToFail().click();
  await planner.button("A or B?").click();
  await planner.button("Compute at 2:1").click();
  await planner.button("What should we buy?").click();
  await planner.button("Only NVIDIA").click();
  expect(await page.evaluate(misfitsInTopBar)).toEqual([]);

  let chartCount = 0;
  await forEachView(planner, async (name) => {
    const sizes = await page.evaluate(textSizes);
    chartCount += sizes.filter(({ text }) => text === "a chart").length;
    expect(sizes.length, name).toBeGreaterThan(50);
    expect.soft(sizes.filter(({ size }) => size < SMALLEST_TEXT - 0.01).slice(0, 5), name).toEqual([]);

    // The two drawings are their own answer.
    if (!["Design", "Topology"].includes(name)) {
      await expect.soft(page.locator(".lead :is(h2, .reason)").first(), name).toBeInViewport({ ratio: 0.99 });
    }
  });
  expect(chartCount).toBeGreaterThan(3);
});
