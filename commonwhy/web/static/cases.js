// Ask for cases when a filter changes or a button of the table is pressed.
// Gradio supplies `element` and `trigger`.
let pause;

function ask(change) {
  const shown = JSON.parse(element.querySelector("[data-query]")?.dataset.query ?? "{}");
  const filters = Object.fromEntries(new FormData(document.getElementById("case-filters")));
  trigger("select", { query: { ...shown, ...filters, page: 1, ...change } });
}

element.addEventListener("click", (event) => {
  const button = event.target.closest("button:not([aria-disabled=true])");
  if (button) ask(button.dataset);
});
document.addEventListener("input", (event) => {
  if (!event.target.closest("#case-filters")) return;
  clearTimeout(pause);
  pause = setTimeout(ask, 200);
});
