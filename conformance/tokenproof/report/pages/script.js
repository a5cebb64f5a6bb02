// The page is whole without this. It adds the filter and the copy buttons, and opens what a link or a printer needs.
const all = (selector) => [...document.querySelectorAll(selector)];

const filter = document.getElementById("filter");
const [words, statusChoice, tally] = filter.children;
const entries = all("[data-status]");
const statusesOf = (entry) => entry.dataset.status.split(",");
for (const name of new Set(entries.flatMap(statusesOf))) statusChoice.add(new Option(name));

function applyFilter() {
  const wanted = words.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const entry of entries) {
    const text = entry.textContent.toLowerCase();
    const hasStatus = ["", ...statusesOf(entry)].includes(statusChoice.value);
    entry.hidden = !(hasStatus && wanted.every((word) => text.includes(word)));
  }
  const isInUse = wanted.length > 0 || statusChoice.value !== "";
  for (const group of all("details.left-out")) group.open = isInUse;
  tally.value = isInUse && entries.every((entry) => entry.hidden) ? "Nothing matches." : "";
}
filter.addEventListener("input", applyFilter);
filter.hidden = false;

function reveal(id) {
  const finding = document.getElementById(id);
  if (finding) Object.assign(finding, { hidden: false, open: true });
}
for (const link of all("a[href^='#']")) link.addEventListener("click", () => reveal(link.hash.slice(1)));
reveal(location.hash.slice(1));
addEventListener("beforeprint", () => all("details").forEach((details) => (details.open = true)));

for (const command of navigator.clipboard ? all(".curl") : []) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  });
  command.after(button);
}
