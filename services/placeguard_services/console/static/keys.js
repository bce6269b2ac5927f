// Keys press the controls that name them in aria-keyshortcuts, so a page declares its own.
"use strict";

const root = document.documentElement;
let leaving = false;

function applyPreferences() {
  root.dataset.theme = localStorage.getItem("theme") ?? "";
  root.dataset.keys = localStorage.getItem("keys") ?? "on";
}

function moveToRow(step) {
  const rows = [...document.querySelectorAll("[data-row]")];
  rows[Math.max(0, rows.indexOf(document.activeElement) + step)]?.focus();
}

function press(key) {
  const control = [...document.querySelectorAll("[aria-keyshortcuts]")].find((candidate) =>
    candidate.getAttribute("aria-keyshortcuts").split(" ").includes(key),
  );
  if (control?.matches("input:not([type=checkbox])")) control.select();
  else control?.click();
  return Boolean(control);
}

addEventListener("keydown", (event) => {
  if (event.target.matches("input:not([type=checkbox]), select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (root.dataset.keys === "off" || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (document.querySelector(":popover-open") && key !== "?") return;
  if (key === "j" || key === "k") moveToRow(key === "j" ? 1 : -1);
  // A key that is held down would decide on tips that nobody has read.
  else if (!event.repeat && press(key)) event.preventDefault();
});

addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (leaving) return event.preventDefault();
  leaving = true;
  event.submitter?.classList.add("pressed");
  // No event says that the browser's stop button was pressed.
  setTimeout(() => (leaving = false), 3000);
});

addEventListener("pageshow", () => (leaving = false));

addEventListener("DOMContentLoaded", () => {
  const theme = document.getElementById("theme");
  const keys = document.getElementById("keys");
  if (!theme) return;
  theme.value = root.dataset.theme;
  keys.checked = root.dataset.keys === "on";
  document.getElementById("help").addEventListener("change", () => {
    localStorage.setItem("theme", theme.value);
    localStorage.setItem("keys", keys.checked ? "on" : "off");
    applyPreferences();
  });
});

applyPreferences();
