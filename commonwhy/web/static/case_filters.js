// Gradio supplies `element`. It patches the form in place, so what was chosen for one report would
// stay in the fields over the next one's cases.
new MutationObserver(() => element.querySelector("form").reset()).observe(element, {
  attributeFilter: ["data-moment"],
  subtree: true,
});
element.addEventListener("submit", (event) => event.preventDefault());
