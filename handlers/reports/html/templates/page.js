"use strict";
// Every page reads well without this. It adds copying, and says when a page is out of date.
const byId = (id) => document.getElementById(id);

for (const button of document.querySelectorAll(".copy")) {
  const label = button.textContent;
  button.hidden = false;
  button.addEventListener("click", async () => {
    const code = button.previousElementSibling;
    let outcome = document.body.dataset.copied;
    try {
      await navigator.clipboard.writeText(code.textContent);
    } catch {
      getSelection().selectAllChildren(code);
      outcome = document.body.dataset.selected;
    }
    button.textContent = byId("spoken").textContent = outcome;
    setTimeout(() => {
      button.textContent = label;
      byId("spoken").textContent = "";
    }, 2000);
  });
}

const html = document.documentElement;
const LOOK_EVERY_MS = 3000;
// What the reader chose is kept in the history entry, so that it survives going back and reloading.
const choice = history.state ?? { column: null, order: null, all: false, fields: {}, open: [] };
let looks = 0;
let hasSheets = true;

// Loads one of the sheets that freshness.py writes, and returns values that it sets.
async function readSheet(path, ...properties) {
  const link = document.createElement("link");
  link.rel = "stylesheet";
  link.href = `${path}?${Date.now()}`;
  await new Promise((resolve) => {
    link.onload = link.onerror = resolve;
    document.head.append(link);
  });
  const values = properties.map((each) => getComputedStyle(html).getPropertyValue(each).trim());
  link.remove();
  return values;
}

async function lookForChanges() {
  if (document.hidden) return;
  const look = ++looks;
  const [pages, daemon] = html.dataset.sheets.split(" ");
  const [stamp] = await readSheet(pages, "--stamp");
  const [keptUntil, kept] = await readSheet(daemon, "--kept-until", "--daemon");
  if (look !== looks) return;
  // A page that was copied without its sheets asks again only when the reader comes back to it.
  hasSheets = Boolean(stamp && keptUntil);
  let state = keptUntil * 1000 > Date.now() ? kept : "unkept";
  if (stamp && stamp !== html.dataset.stamp) state = stamp === "gone" ? "gone" : "behind";
  if (state !== html.dataset.state) showState(state);
}

function showState(state) {
  html.dataset.state = state;
  choice.isUnkept = state === "unkept";
  history.replaceState(choice, "");
  for (const each of document.querySelectorAll("[data-when]")) {
    each.hidden = each.dataset.when !== state;
  }
}

// This notice takes up room, so it must be back before the browser restores the reader's place.
if (choice.isUnkept) showState("unkept");
byId("reload").addEventListener("click", () => location.reload());
document.addEventListener("visibilitychange", lookForChanges);
addEventListener("pageshow", lookForChanges);
setInterval(() => hasSheets && lookForChanges(), LOOK_EVERY_MS);

