// Measurements of the panel. Each function runs inside the page, and so stands alone.

/** The contrast ratio, as WCAG defines it, of each piece of text against what lies behind it. */
export function contrasts(root) {
  const page = root.ownerDocument;
  const styleOf = (element) => page.defaultView.getComputedStyle(element);
  const canvas = page.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const luminance = (layers) => {
    for (canvas.fillStyle of layers) canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map((value) => value / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const hasText = (element) =>
    [...element.childNodes].some((node) => node.nodeName === "#text" && node.data.trim());
  const paper = styleOf(root).getPropertyValue("--vscode-editor-background");
  return [...root.querySelectorAll(":not(title, option)")].filter(hasText).map((element) => {
    const isDrawn = element.nodeName === "text";
    const box = isDrawn && element.parentElement.querySelector(":scope > rect:not(.tile)");
    const behind = [paper, box ? styleOf(box).fill : styleOf(element).backgroundColor];
    const ink = styleOf(element)[isDrawn ? "fill" : "color"];
    const ratio = luminance([...behind, ink]) / luminance(behind);
    return { text: element.textContent, ratio: Math.max(ratio, 1 / ratio) };
  });
}

/** How many nodes are not wholly inside the graph's frame. */
export function strays(graph) {
  const frame = graph.getBoundingClientRect();
  return [...graph.querySelectorAll(".node")]
    .map((node) => node.getBoundingClientRect())
    .filter(
      ({ left, top, right, bottom }) =>
        left < frame.left || top < frame.top || right > frame.right || bottom > frame.bottom,
    ).length;
}

/** The lines that pass through a node at which they do not end. */
export function crossings(graph) {
  return [...graph.querySelectorAll("[data-ends]")].flatMap((line) => {
    const length = Math.floor(line.getTotalLength() / 3);
    const points = Array.from({ length }, (_, k) => line.getPointAtLength(3 * k));
    return [...graph.querySelectorAll(".node")]
      .filter((node) => !line.dataset.ends.split(" ").includes(node.dataset.id))
      .filter((node) => points.some((point) => node.querySelector("rect").isPointInFill(point)))
      .map((node) => `${line.dataset.ends} crosses ${node.dataset.id}`);
  });
}

/** The texts that lie on top of an earlier one. */
export function overlaps(drawing) {
  const texts = [...drawing.querySelectorAll("text")];
  const boxes = texts.map((text) => text.getBoundingClientRect());
  const meet = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return texts
    .filter((_, k) => boxes.slice(0, k).some((box) => meet(box, boxes[k])))
    .map((text) => text.textContent);
}

/** The size in pixels, as it is shown, of the smallest text. */
export function smallestText(root) {
  const sizes = [...root.querySelectorAll("text")].map((text) => {
    const { a, b } = text.getScreenCTM();
    const { fontSize } = root.ownerDocument.defaultView.getComputedStyle(text);
    return parseFloat(fontSize) * Math.hypot(a, b);
  });
  return Math.min(...sizes);
}
