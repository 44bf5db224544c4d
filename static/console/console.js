// Optional extras: the Print button and live job progress. Every page works without this file.
"use strict";

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-print]")) window.print();
  for (const open of document.querySelectorAll(".dropdown[open]")) {
    if (!open.contains(event.target)) open.open = false;
  }
});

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
