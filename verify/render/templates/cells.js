// Searching and filtering the cells. Without this script, all are listed.
(() => {
  "use strict";
  const [search, verdict, count] = ["search", "verdict", "count"].map((name) =>
    document.getElementById(`cell-${name}`),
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
    const shown = cells.filter(({ element }) => !element.hidden).length;
    count.textContent = `${shown} of ${cells.length} cells`;
  }

  function follow(hash) {
    const cell = /^#cell-\d+$/.test(hash) && document.querySelector(hash);
    if (!cell) return;
    if (cell.hidden) {
      search.value = verdict.value = "";
      filter();
    }
    cell.open = true;
    cell.scrollIntoView();
    cell.querySelector("summary").focus();
  }

  search.addEventListener("input", filter);
  verdict.addEventListener("change", filter);
  document.addEventListener("click", (event) => follow(event.target.closest("a")?.hash ?? ""));
  window.addEventListener("hashchange", () => follow(location.hash));
  window.addEventListener("beforeprint", () => {
    for (const each of document.querySelectorAll(".group, [data-verdict=mismatch]")) each.open = true;
  });
  filter();
  follow(location.hash);
})();
