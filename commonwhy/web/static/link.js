// Keep the statement's link in the address bar, for copying. Gradio supplies `element`.
//
// Gradio reloads the page after a lost connection. So the history's state keeps what was last
// asked here, answered or not. Unlike an address, no other site can write it.
new MutationObserver(() => {
  const link = element.querySelector("a");
  if (link) history.replaceState({ asked: link.search.slice(1) }, "", link.href);
}).observe(element, { childList: true, attributeFilter: ["href"], subtree: true });

function remember(target) {
  const fields = {
    statement: "#statement textarea",
    system: "#system input:checked",
    template: "#template textarea",
    k: "#k input",
    ...(target.closest("#concepts") && { concepts: "#edited textarea" }),
  };
  const asked = new URLSearchParams();
  for (const [name, selector] of Object.entries(fields)) {
    // The settings are not in the page until they have been unfolded.
    asked.set(name, document.querySelector(selector)?.value ?? "");
  }
  history.replaceState({ asked: String(asked) }, "");
}

document.addEventListener("keydown", ({ key, shiftKey, target }) => {
  if (key === "Enter" && !shiftKey && target.closest("#statement, #template, #edited")) remember(target);
});
document.addEventListener("click", ({ target }) => target.closest("#explain, #again") && remember(target));
