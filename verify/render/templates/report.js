// Searching the cells, following links into what is folded, and printing.
(() => {
  "use strict";
  const [search, verdict, count] = ["search", "verdict", "count"].map((name) =>
    document.getElementById(`filter-${name}`),
  );
  const cells = [...document.querySelectorAll(".cell")].map((element) => {
    const parts = [...element.querySelectorAll("summary span, dd")];
    return { element, text: plain(parts.map((part) => part.textContent).join(" ")) };
  });

  function plain(text) {
    return text.toLowerCase().replaceAll("−", "-");
  }

  function filter() {
    const words = plain(search.value).split(/\s+/);
    for (const { element, text } of cells) {
      const fits = !verdict.value || element.dataset.verdict === verdict.value;
      element.hidden = !(fits && words.every((word) => text.includes(word)));
    }
    const named = [search.value.trim() && `search “${search.value.trim()}”`, verdict.value && `verdict ${verdict.value}`];
    const filters = named.filter(Boolean).join(" and ");
    const shown = cells.filter(({ element }) => !element.hidden).length;
    count.textContent = filters ? `${shown} of ${cells.length}, filtered by ${filters}` : `${cells.length}`;
  }

  // A name wins. Failing that, #cell-412 is the 412th, as links were once written.
  function targetOf(hash) {
    const position = hash.match(/^#cell-(\d+)$/)?.[1];
    return document.getElementById(hash.slice(1)) ?? cells[position - 1]?.element;
  }

  function follow(hash) {
    const target = targetOf(hash);
    if (!target || !target.closest("main")) return;
    if (target.hidden) {
      search.value = verdict.value = "";
      filter();
    }
    for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
    target.scrollIntoView();
    target.querySelector(":scope > summary")?.focus({ preventScroll: true });
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (link?.hash === location.hash) follow(link.hash); // That fires no hashchange.
  });
  window.addEventListener("hashchange", () => {
    // After Back, the browser has put the page where its reader left it.
    if (history.state === null) follow(location.hash);
    history.replaceState("visited", "");
  });
  search.addEventListener("input", filter);
  verdict.addEventListener("change", filter);
  window.addEventListener("pageshow", filter);

  let unfolded = [];
  window.addEventListener("beforeprint", () => {
    unfolded = [...document.querySelectorAll("details.in-print:not([open])")];
    for (const each of unfolded) each.open = true;
  });
  window.addEventListener("afterprint", () => unfolded.forEach((each) => (each.open = false)));
  filter();
  follow(location.hash);
  history.replaceState("visited", "");
})();
