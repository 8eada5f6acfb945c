// Conveniences only: every page works without this file.
"use strict";

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  // The second half of a double click can land on the next question.
  if (button.matches(".option") && event.detail === 2) event.preventDefault();
  if (button.dataset.confirm && !confirm(button.dataset.confirm)) event.preventDefault();
  if ("print" in button.dataset) print();
  if (button.dataset.copy) copy(button);
});

// navigator.clipboard is missing over plain http, which is how a school's own network serves these pages.
function copy(button) {
  const holder = Object.assign(document.createElement("textarea"), { value: button.dataset.copy, className: "unseen" });
  button.after(holder);
  holder.select();
  const copied = document.execCommand("copy");
  holder.remove();
  button.focus();
  button.dataset.text ??= button.textContent;
  button.textContent = copied ? "Copied" : "Could not copy";
  setTimeout(() => (button.textContent = button.dataset.text), 1500);
}

document.addEventListener("keydown", (event) => {
  // A key that is held down must not answer the next questions too.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || !/^\d$/.test(event.key)) return;
  document.querySelector(`[aria-keyshortcuts="${event.key}"]`)?.click();
});

// A double click would make two classes, or replace the links that the first click made.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  // The page stays when the answer is a download, or when the network drops it.
  setTimeout(() => (form.ariaBusy = null), 5000);
});

// On the answer to a form. Reload and Back then fetch the form's page. They would otherwise show the browser's own
// error, or send the form again, which may make new secrets.
if (document.body.dataset.address) history.replaceState(null, "", document.body.dataset.address);

async function keepFresh(id) {
  while (document.getElementById(id).dataset.live) {
    const part = document.getElementById(id);
    await new Promise((resolve) => setTimeout(resolve, 1000 * part.dataset.live));
    if (document.hidden || part.contains(document.activeElement)) continue;
    const html = await fetch(location.href).then((response) => response.text(), () => "");
    const fresh = new DOMParser().parseFromString(html, "text/html").getElementById(id);
    if (fresh && !fresh.isEqualNode(part)) part.replaceWith(fresh);
  }
}
document.querySelectorAll("[data-live]").forEach((part) => keepFresh(part.id));
