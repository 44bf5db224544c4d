// Optional extras: Print and Copy, labels for search boxes, keyboard scrolling, and live job progress.
"use strict";

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-print]")) window.print();
  const copier = event.target.closest("[data-copy]");
  if (copier) copy(copier);
  for (const open of document.querySelectorAll(".dropdown[open]")) {
    if (!open.contains(event.target)) open.open = false;
  }
});

// The clipboard API needs HTTPS or localhost, so elsewhere select the text and copy the old way.
async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  const copied = await navigator.clipboard?.writeText(source.textContent).then(() => true, () => false);
  button.textContent = copied || document.execCommand("copy") ? "Copied" : "Press Ctrl+C to copy";
}

// Ignore another click while a form is on its way. The browser would drop the first answer, such as a new token.
// The wait ends by itself, since no event says that someone has stopped the page from loading.
const PATIENCE_MS = 10_000;
let submittedAt = -Infinity;
addEventListener("pageshow", (event) => {
  if (event.persisted) submittedAt = -Infinity;
});
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (event.timeStamp - submittedAt < PATIENCE_MS) event.preventDefault();
  else submittedAt = event.timeStamp;
});

// Select2 hides the labelled <select>, and gives the controls that replace it no name.
function labelSearchBoxes() {
  for (const select of document.querySelectorAll("select.select2-hidden-accessible")) {
    const { $container, $dropdown } = django.jQuery(select).data("select2");
    const controls = "[role=combobox], [role=textbox], [role=searchbox], [role=listbox]";
    $container.add($dropdown).find(controls).attr("aria-label", select.labels[0]?.textContent);
    $container.find("[role=combobox], [role=searchbox]").attr("aria-describedby", select.getAttribute("aria-describedby"));
  }
}
// Join jQuery's ready queue behind the admin's script, which makes those controls.
addEventListener("DOMContentLoaded", () => window.django?.jQuery(labelSearchBoxes));

// Let the keyboard reach a table that scrolls sideways. Safari skips one that holds no link.
const scrollers = new ResizeObserver((entries) => {
  for (const { target } of entries) if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
});
for (const scroller of document.querySelectorAll(".scroll, .results")) scrollers.observe(scroller);

// While any element has data-live="on", poll the page with backoff and refresh each [data-live].
async function follow(wait) {
  if (!document.querySelector('[data-live="on"]')) return;
  await new Promise((resolve) => setTimeout(resolve, wait));
  const response = document.hidden ? null : await fetch(location.href).catch(() => null);
  if (response?.ok) {
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const next = fresh.getElementById(part.id);
      part.dataset.live = next?.dataset.live ?? "off";
      if (next && next.innerHTML !== part.innerHTML) part.replaceChildren(...next.childNodes);
    }
  }
  follow(Math.min(wait * 1.2, 15000));
}
follow(1000);
