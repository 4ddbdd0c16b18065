"use strict";
// Only shows and hides rows. It reads skill text to match it, and never writes any.
(() => {
  const PAGE = 100;
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const [search, severity, reach, matches, more, none, filters] =
    ["search", "severity", "reach", "matches", "more", "none", "filters"].map((id) => document.getElementById(id));
  const tiles = all(".tile");
  const skills = all("#skills > tbody").map((body) => ({
    body,
    text: all(".key", body).map((key) => key.textContent).join("\n").toLowerCase(),
  }));
  const isPressed = (tile) => tile.getAttribute("aria-pressed") === "true";
  const has = (list, wanted) => !wanted || list.split(",").includes(wanted);
  let limit = PAGE;

  function show() {
    const words = search.value.toLowerCase().split(/\s+/);
    const standings = tiles.filter(isPressed).map((tile) => tile.dataset.standing);
    let found = 0;
    for (const { body, text } of skills) {
      const fits =
        (standings.length === 0 || standings.includes(body.dataset.standing)) &&
        has(body.dataset.severity, severity.value) &&
        has(body.dataset.reach, reach.value) &&
        words.every((word) => text.includes(word));
      body.hidden = !fits || ++found > limit;
    }
    matches.textContent = `${found} of ${skills.length}`;
    more.hidden = found <= limit;
    none.hidden = found > 0;
  }

  function filter() {
    limit = PAGE;
    show();
  }

  filters.addEventListener("input", filter);
  more.addEventListener("click", () => {
    limit += PAGE;
    show();
  });
  for (const tile of tiles) {
    tile.addEventListener("click", () => {
      tile.setAttribute("aria-pressed", String(!isPressed(tile)));
      filter();
    });
  }
  for (const cause of all(".cause")) {
    cause.addEventListener("click", () => {
      const rule = cause.querySelector("code").textContent;
      search.value = search.value === rule ? "" : rule;
      filter();
    });
  }
  document.getElementById("skills").addEventListener("click", ({ target }) => {
    const row = target.closest(".row");
    if (row && !target.closest("summary")) row.querySelector("details").toggleAttribute("open");
  });
  if (skills.length === 1) skills[0].body.querySelector("details").open = true;
  filters.hidden = false;
  show();
  document.getElementById("skills").classList.add("paged");
})();
