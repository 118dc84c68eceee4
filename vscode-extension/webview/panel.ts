import type { ToPanel } from "../src/picture";
import { html, send } from "./dom";
import { graphSection } from "./graph";
import { nestSection } from "./nest";

let drawn = "";

function draw(message: ToPanel): void {
  document.querySelector("main")?.setAttribute("aria-busy", String("waiting" in message));
  if ("waiting" in message) return;
  // Most cursor moves change nothing, and a redraw would lose the focus and the scroll position.
  const spelled = JSON.stringify(message);
  if (spelled === drawn) return;
  drawn = spelled;
  const sections =
    "notice" in message
      ? [html("p", { class: "notice" }, message.notice)]
      : [graphSection(message.picture), nestSection(message.picture.nest)];
  document.querySelector("main")?.replaceChildren(...sections);
  centre(".graph", ".selected");
  centre(".reasons", ".near");
}

/** Scrolls the one box; `scrollIntoView` would move the whole page too. */
function centre(boxSelector: string, targetSelector: string): void {
  const box = document.querySelector(boxSelector);
  const target = box?.querySelector(targetSelector)?.getBoundingClientRect();
  if (!box || !target) return;
  const frame = box.getBoundingClientRect();
  box.scrollBy(
    target.x + target.width / 2 - frame.x - frame.width / 2,
    target.y + target.height / 2 - frame.y - frame.height / 2,
  );
}

window.addEventListener("message", (event: MessageEvent<ToPanel>) => {
  draw(event.data);
});
send({ ready: true });
