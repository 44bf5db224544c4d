// The grading page's keys. Each control names its own, in aria-keyshortcuts.
"use strict";

document.addEventListener("keydown", (event) => {
  // A key that is held down would grade the next finding before it is read.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // In a box of code, the arrows scroll.
  if (event.key.startsWith("Arrow") && event.target.matches("[tabindex='0']")) return;
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}" i]`);
  if (!control) return;
  event.preventDefault();
  control.click();
});

// A deleted comment needs no answer. The next page says that it was left out.
document.querySelector("[data-move-on]")?.click();
