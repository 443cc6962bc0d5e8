// Keep the statement's link in the address bar, for copying. Gradio supplies `element`.
//
// Gradio reloads the page after a lost connection. So the history's state keeps what was last
// asked here, answered or not. Unlike an address, no other site can write it.
new MutationObserver(() => {
  const link = element.querySelector("a");
  if (link) history.replaceState({ asked: link.search.slice(1) }, "", link.href);
}).observe(element, { childList: true, attributeFilter: ["href"], subtree: true });

function remember() {
  const statement = document.querySelector("#statement textarea").value;
  const system = document.querySelector("#system input:checked").value;
  history.replaceState({ asked: String(new URLSearchParams({ statement, system })) }, "");
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && event.target.closest("#statement")) remember();
});
document.addEventListener("click", (event) => event.target.closest("#explain") && remember());
